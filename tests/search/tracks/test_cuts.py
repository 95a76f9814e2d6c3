from tests.search.calls import SEARCHES, logged
from tests.search.tracks.street import address, cut


def test_undoing_a_cut_leaves_a_colleagues(track, street, admin_client, member_of):
    colleague = member_of(street.case)
    cut(admin_client, track, last_frame=45)
    cut(colleague, track, first_frame=20, last_frame=40)
    assert "nothing" in cut(admin_client, track, first_frame=42).json()["first_frame"][0]

    undone = cut(admin_client, track, first_frame=None, last_frame=None).json()

    assert undone["cut"] == {"first_frame": 20, "last_frame": 40}
    (theirs,) = undone["cuts"]
    assert not theirs["is_yours"]
    assert admin_client.delete(f"{address(track)}cuts/{theirs['id']}/").json() == track
    assert logged("changed")[-1].details["cut_by"] == theirs["author"]


def test_searching_again_leaves_out_the_views_that_were_cut_off(track, admin_client):
    def ask(**fields):
        return admin_client.post(SEARCHES, fields, "application/json").json()

    def frames(search):
        return [int(url.split("/")[-2]) for url in search["query"]["views"]]

    before = ask(track=track["id"])
    assert max(frames(before)) > 30
    cut(admin_client, track, first_frame=20, last_frame=30)

    for origin in ("search", "repeat"):
        after = ask(**{origin: before["id"]})
        assert after["query"]["own_frames"] == [20, 30]
        assert 20 <= min(frames(after)) <= max(frames(after)) <= 30

    admin_client.delete(address(track))
    assert "cut and then deleted" in ask(search=before["id"])["search"][0]
    assert frames(ask(search=after["id"])) == frames(after)

import csv
import io
from threading import get_ident
from zipfile import ZipFile

import av
import numpy as np
import pypdfium2
import pytest
from django.contrib.auth.models import User

from indexing.footage.deletion import delete_video
from indexing.media.pictures import read_picture
from indexing.models import Case, Video
from search.exhibits import progress, tasks, writing
from search.exhibits.film import TITLE_SECONDS
from search.models import STEP, Export, Track
from search.redaction.plans import Plan
from search.retention import consequences
from search.retention.closing import close_case
from tests import footage
from tests.indexing.tracking.scenes import box_of
from tests.search.calls import address, judge, logged
from tests.search.redaction import crossing

EXPORTS = "/api/v1/exports/"
SCRIPTS = ["Tür Київ", "北京の駅", "서울", "दरवाज़ा", "ประตู", '#panic() $x$ *a* "q" -- <b>']


@pytest.fixture
def start(admin_client):
    def run(client=admin_client, **fields):
        answer = client.post(EXPORTS, {"redact": False, **fields}, "application/json")
        assert answer.status_code == 201, answer.json()
        return f"{EXPORTS}{answer.json()['id']}/"

    return run


def first_hit(search):
    return {"search": search["id"], "hits": [search["hits"][0]["id"]]}


def unpacked(client, export):
    answer = client.get(f"{export}file/")
    assert answer.status_code == 200, answer.json()
    with ZipFile(io.BytesIO(answer.getvalue())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows(table):
    return list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"))))


def pages(pdf):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)]


def frames(video):
    with av.open(io.BytesIO(video)) as container:
        (stream,) = container.streams
        assert stream.codec_context.name == "h264"
        for frame in container.decode(stream):
            yield frame.time, frame.to_ndarray(format="rgb24")


def is_yellow(pixels):
    return (pixels[..., :2] > 200).all(axis=-1) & (pixels[..., 2] < 80)


def test_a_subject_is_one_film_in_order_of_corrected_time(
    hall, command, search, badge_query, admin_client, start, work, tmp_path
):
    command("ingest", footage.write_stills(tmp_path / "album"), "--camera", "Phone")
    with badge_query.open("rb") as image:
        found = search(image=image, box=footage.QUERY_BOX)
    for source in ("hall.mp4", "album"):
        hit = next(each for each in found["hits"] if each["source"] == source)
        judge(admin_client, found, hit, verdict="confirmed")
    asked = {"name": "Badge", "reference": "AB/1", "search": found["id"]}
    subject = admin_client.post("/api/v1/subjects/", asked).json()["id"]
    Video.objects.filter(pk=hall.pk).update(correction=365 * 86400)  # now later than the album
    export = start(subject=subject)
    assert admin_client.get(f"{export}file/").status_code == 409
    work()

    files = unpacked(admin_client, export)
    assert [row["camera"] for row in rows(files["sightings.csv"])] == ["Phone", "Hall"]
    done = rows(files["transformations.csv"])
    assert {row["file"] for row in done} == {name for name in files if name[-3:] in ("png", "mp4")}
    still, video = (row for row in done if row["file"] == "film.mp4")
    assert (float(still["start_seconds"]), float(video["start_seconds"])) == (4, 7)
    assert video["source_sha256"] == hall.sha256
    shown = [
        (time, is_yellow(pixels[:720:2, ::2]).sum(), pixels[720:, 800:].copy())
        for time, pixels in frames(files["film.mp4"])
    ]
    played = [each for each in shown if each[0] > 6.999]
    assert len(played) == int(video["last_frame"]) - int(video["first_frame"]) + 1
    assert not any(yellow for time, yellow, _ in shown if time < TITLE_SECONDS - 0.001)
    assert all(yellow for time, yellow, _ in shown if TITLE_SECONDS < time < 6.999)
    assert max(yellow for _, yellow, _ in played) > played[0][1] + 100
    clocks = np.array([clock for *_, clock in played], int)
    assert (np.abs(np.diff(clocks, axis=0)).max(axis=(1, 2, 3)) > 100).all()
    assert admin_client.get(f"{export}film/").getvalue() == files["film.mp4"]
    assert all("Exhibit AB/1" in page for page in pages(files["report.pdf"]))
    assert [each["status"] for each in admin_client.get(EXPORTS).json()["results"]] == ["done"]
    assert len(logged("exported")) == len(logged("downloaded")) == 1

    admin_client.delete(export)
    assert not list((tmp_path / "data" / "exports").iterdir())


def test_nothing_leaves_that_was_not_shown_or_asked_for(
    hall, yard, search, badge_query, admin_client, member_of, start, work
):
    yard.case.members.add(User.objects.get(username="admin"))
    Video.objects.filter(pk=yard.pk).update(name="informant.mp4")
    Case.objects.filter(pk=hall.case_id).update(name="Footage of admin", is_default=True)
    with badge_query.open("rb") as image:
        found = search(image=image, box=footage.QUERY_BOX, camera=["Hall", "Yard"])
    hit = next(each for each in found["hits"] if each["camera"] == "Hall")
    judge(member_of(hall.case, yard.case), found, hit, verdict="confirmed", note="\n".join(SCRIPTS))
    chosen = {"search": found["id"], "hits": [hit["id"]], "film": False}
    plain, full = start(**chosen), start(**chosen, notes=True, names=True)
    work()

    def text(export):
        files = unpacked(admin_client, export)
        written = [files[name].decode() for name in files if name.endswith((".csv", ".html"))]
        return "".join(written), "".join(pages(files["report.pdf"]))

    for words in text(plain):
        for secret in ("informant", "Yard", "Harbour", "member1", "admin", "Київ"):
            assert secret not in words
        assert "hall.mp4" in words and "1 other source" in words and "1 other camera" in words
    _, pdf = text(full)
    assert "member1" in pdf and "Footage of admin" in pdf and "informant" not in pdf
    assert [line for line in SCRIPTS if line not in pdf] == []
    assert member_of(hall.case).get(plain).status_code == 404


def test_what_the_review_hides_is_in_no_picture(hall, found, admin_client, start, work, models):
    """A box drawn over the whole frame must blank every picture, whichever way it is made."""
    asked = {"search": found["id"], "hits": [found["hits"][0]["id"]]}
    export = admin_client.post(EXPORTS, asked).json()
    path = f"{EXPORTS}{export['id']}/"
    (item,) = Export.objects.get().items.all()
    item.first_frame, item.last_frame = found["hits"][0]["frame"], found["hits"][0]["frame"] + 2
    item.save()
    work()
    assert admin_client.get(path).json()["status"] == "review"
    assert admin_client.get(f"{path}file/").status_code == 409

    def edit(edits, edit_count):
        change = {"edits": edits, "edit_count": edit_count}
        return admin_client.patch(f"{path}items/{item.pk}/", change, "application/json").status_code

    assert Plan.from_json(admin_client.get(f"{path}items/{item.pk}/").json()["plan"])
    extent = {"first_frame": item.first_frame, "last_frame": item.last_frame}
    cover = {"drawn": [extent | {"keys": [[item.first_frame, 0, 0, hall.width, hall.height]]}]}
    assert [edit({"hidden": [999]}, 0), edit(cover, 0), edit({}, 0)] == [400, 200, 409]
    assert admin_client.post(f"{path}approve/", {"edit_count": 0}).status_code == 409
    assert admin_client.post(f"{path}approve/", {"edit_count": 1}).status_code == 200
    assert edit({}, 1) == 409
    work()

    files = unpacked(admin_client, path)
    (row,) = rows(files["sightings.csv"])
    x, y, width, height = np.round(found["hits"][0]["box"]).astype(int)
    pictures = [
        read_picture(io.BytesIO(files[row[name]])) for name in ("frame_file", "marked_file")
    ]
    pictures += [next(frames(files[row["clip_file"]]))[1]]
    for page in pypdfium2.PdfDocument(files["report.pdf"]):
        images = (each.get_bitmap().to_numpy() for each in page.get_objects([3]))
        pictures += [each for each in images if each.shape[:2] == (hall.height, hall.width)]
    assert len(pictures) == 4
    for pixels in pictures:
        assert pixels[y + 9 : y + height - 9, x + 9 : x + width - 9].std(axis=(0, 1)).max() < 3
    *_, (_, last) = frames(files["film.mp4"])
    assert np.percentile(np.abs(np.diff(last[:720].astype(int), axis=0)), 98) < 2
    query = read_picture(io.BytesIO(files["query-marked.png"]))
    assert list(query.shape[1::-1]) == found["query"]["box"][2:]
    assert all("Redacted" in each["transformations"] for each in rows(files["transformations.csv"]))


def test_a_tracks_bystanders_are_hidden_in_all_of_its_pictures(
    data_dir, admin_client, command, start, tmp_path, models
):
    command("ingest", crossing.film_crossing(tmp_path / "crossing.mp4"), "--no-visits")
    video, kept = Video.objects.get(), range(crossing.FRAME - 2, crossing.FRAME + 2)
    steps = np.array([(n, n / 10, box_of(crossing.SUBJECT, n), 1, 1) for n in kept], STEP)
    ends = {"start": kept[0] / 10, "end": kept[-1] / 10, "before": "lost", "after": "lost"}
    place = {"video": video, "frame": kept[0], "time": ends["start"], "box": [0, 0, 9, 9]}
    track = Track.objects.create(status="done", steps=steps.tobytes(), **place, **ends)
    export = start(tracks=[track.pk], redact=True, review=False)
    Export.objects.get().run()

    files = unpacked(admin_client, export)
    (row,) = rows(files["tracks.csv"])
    pictures = [(int(row["frame"]), read_picture(io.BytesIO(files[row["frame_file"]])))]
    pictures += zip(kept, (pixels for _, pixels in frames(files[row["clip_files"]])), strict=True)
    assert all(crossing.shows_only_the_subject(pixels, frame) for frame, pixels in pictures)
    assert "Nobody reviewed the result" in pages(files["report.pdf"])[0]

    assert "1 export" in consequences.of_video(User.objects.get(), video).goes
    close_case(None, video.case)
    assert not Export.objects.exists() and not list(tmp_path.rglob("exhibit.zip"))


def test_without_the_models_nothing_is_exported_by_default(found, admin_client):
    answer = admin_client.post(EXPORTS, first_hit(found))
    assert answer.status_code == 409 and "Nobody can be hidden" in answer.json()["detail"]
    assert not Export.objects.exists()


@pytest.mark.parametrize(
    ("event", "error"),
    [
        ("removed", "no longer has access"),
        ("inactive", "no longer has access"),
        ("cancelled", "was cancelled"),
        ("rejected", "another verdict"),
        ("deleted", "was deleted"),
    ],
)
def test_a_running_export_ends_with_what_it_rests_on(
    hall, found, admin_client, member_of, start, work, monkeypatch, data_dir, event, error
):
    export = start(member_of(hall.case), **first_hit(found), film=False)
    maker = User.objects.filter(username="member1")
    happen = {
        "removed": lambda: hall.case.members.remove(maker.get()),
        "inactive": lambda: maker.update(is_active=False),
        "cancelled": lambda: admin_client.post(f"{export}cancel/"),
        "rejected": lambda: judge(admin_client, found, found["hits"][0], verdict="rejected"),
        "deleted": lambda: delete_video(hall),
    }[event]
    write = tasks.write_exhibit
    monkeypatch.setattr(progress, "ACCESS_SECONDS", 0)
    monkeypatch.setattr(tasks, "write_exhibit", lambda *given: (happen(), write(*given))[1])
    work()

    ended = admin_client.get(export).json()
    assert (ended["status"], ended["file"]) == ("failed", None) and error in ended["error"]
    assert not list(data_dir.rglob("*.zip")) and not logged("exported")
    if event == "removed":
        monkeypatch.undo()
        admin_client.post(f"{export}retry/")
        work()
        assert "report.pdf" in unpacked(admin_client, export)
        Case.objects.update(on_hold=True)
        assert admin_client.delete(export).status_code == 409
        Case.objects.update(on_hold=False)
        delete_video(hall)
        assert not list(data_dir.rglob("*.zip"))
        assert admin_client.post(f"{export}retry/").status_code == 409


def test_a_call_that_waits_hashes_nothing_on_its_own_thread(found, admin_client, monkeypatch):
    threads, check = set(), writing._check_original
    monkeypatch.setattr(
        writing, "_check_original", lambda *given: (threads.add(get_ident()), check(*given))
    )
    answer = admin_client.post(f"{address(found)}exhibit/", {"hits": [found["hits"][0]["id"]]})
    assert len(threads) == 1 and get_ident() not in threads
    with ZipFile(io.BytesIO(answer.getvalue())) as archive:
        assert b"admin" not in archive.read("report.html") + archive.read("judgements.csv")


def test_a_call_that_waits_is_told_of_footage_deleted_meanwhile(
    hall, found, admin_client, monkeypatch
):
    write = tasks.write_exhibit
    monkeypatch.setattr(tasks, "write_exhibit", lambda *given: (delete_video(hall), write(*given)))
    answer = admin_client.post(f"{address(found)}exhibit/", {"hits": [found["hits"][0]["id"]]})
    assert answer.status_code == 409 and "was deleted" in answer.json()["detail"]

import csv
import hashlib
import io
import re
import subprocess
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser
from zipfile import ZipFile

import av
import numpy as np
import pytest
from django.contrib.auth.models import User
from hypothesis import example, given
from hypothesis import strategies as st

from indexing.footage.frames import load_survey
from indexing.media.pictures import read_picture
from indexing.media.video import read_samples
from indexing.models import AuditEntry, Case, Video
from search.exhibits.choosing import clip_frames
from search.exhibits.marking import marked
from search.models import SearchJob, Sighting
from search.spreadsheets import cell
from tests import footage


class Report(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def member(hall, sign_in):
    client = sign_in("member")
    hall.case.members.add(User.objects.get(username="member"))
    return client


@pytest.fixture
def search(member, badge_query, work):
    def run(**fields):
        with badge_query.open("rb") as image:
            fields |= {"image": image, "box": footage.QUERY_BOX}
            queued = member.post("/api/v1/searches/", fields, format="multipart").json()
        work()
        return member.get(f"/api/v1/searches/{queued['id']}/").json()

    return run


def ask(client, found, ids, **options):
    return client.post(f"/api/v1/searches/{found['id']}/exhibit/", {"hits": ids, **options})


@pytest.fixture
def unpack(member, tmp_path):
    def run(found, hits, **options):
        answer = ask(member, found, [hit["id"] for hit in hits], **options)
        assert (answer.status_code, answer["Content-Type"]) == (200, "application/zip")
        (tmp_path / "exhibit.zip").write_bytes(answer.getvalue())
        ZipFile(tmp_path / "exhibit.zip").extractall(tmp_path / "exhibit")
        return tmp_path / "exhibit"

    return run


def test_an_exhibit_holds_what_was_indexed_and_checks_itself(hall, search, unpack, badge_video):
    found = search()
    hits = found["hits"][1::-1]
    folder = unpack(found, hits + hits[:1])

    rows = table(folder / "sightings.csv")
    assert [(int(row["frame"]), row["rank"]) for row in rows] == [
        (hits[0]["frame"], "2"),
        (hits[1]["frame"], "1"),
    ]
    rate = hall.forest.samples_per_second
    samples = read_samples(hall.original, load_survey(hall), range(hall.frame_count), rate, print)
    indexed = {sample.frame: sample.pixels for sample in samples}
    for row, hit in zip(rows, hits, strict=True):
        assert row["source_sha256"] == hashlib.sha256(badge_video.read_bytes()).hexdigest()
        clean = read_picture(folder / row["frame_file"])
        assert np.array_equal(clean, indexed[hit["frame"]])
        assert np.array_equal(read_picture(folder / row["marked_file"]), marked(clean, hit["box"]))
        with av.open(folder / row["clip_file"]) as clip:
            shown = [frame.to_ndarray(format="rgb24") for frame in clip.decode(video=0)]
        first = int(row["clip_first_frame"])
        assert len(shown) == int(row["clip_last_frame"]) - first + 1
        assert (
            first / footage.RATE < hit["start"] < hit["end"] < (first + len(shown)) / footage.RATE
        )
        likeness = [np.abs(frame.astype(int) - clean).mean() for frame in shown]
        assert first + np.argmin(likeness) == hit["frame"]

    report = Report(folder / "report.html")
    assert any(address.startswith("data:") for address in report.addresses)
    for address in report.addresses:
        assert address.startswith(("data:", "#")) or (folder / address).is_file()

    def check():
        command = ["sha256sum", "--strict", "-c", "manifest.sha256"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    files = {str(path.relative_to(folder)) for path in folder.rglob("*.*")} - {"manifest.sha256"}
    assert set(check().stdout.splitlines()) == {f"{name}: OK" for name in files}
    (folder / "report.html").write_text("altered")
    assert check().returncode == 1

    entry = AuditEntry.objects.get(action="exported")
    assert (entry.username, entry.case) == ("member", hall.case)
    assert entry.details == {
        "hits": [hit["id"] for hit in hits],
        "sha256": hashlib.sha256(folder.with_suffix(".zip").read_bytes()).hexdigest(),
    }


def test_it_gives_both_times_in_the_cases_zone_and_owns_up_to_gaps(
    hall, search, unpack, command, tmp_path
):
    command("ingest", footage.write_video(tmp_path / "yard.mp4", seed=1, seconds=1))
    Video.objects.filter(name="yard.mp4").update(searchable=False)
    Case.objects.update(time_zone="Asia/Kolkata")
    found = search(exclude="2024-03-01T12:00:07Z/2024-03-01T12:00:11Z")
    Video.objects.filter(pk=hall.pk).update(correction=-3725)
    folder = unpack(found, found["hits"][:1])

    (row,) = table(folder / "sightings.csv")
    shown = datetime(2024, 3, 1, 12, tzinfo=UTC) + timedelta(seconds=found["hits"][0]["time"])
    assert datetime.fromisoformat(row["recorder_time"]) == shown
    assert datetime.fromisoformat(row["corrected_time"]) == shown - timedelta(seconds=3725)
    assert row["corrected_time"].endswith("+05:30")
    assert float(row["correction_seconds"]) == -3725
    states = {each["name"]: each["state"] for each in table(folder / "coverage.csv")}
    assert states == {"hall.mp4": "searched", "1 other source": ""}
    text = Report(folder / "report.html").text
    for words in [
        hall.sha256,
        row["recorder_time"][11:23],
        row["corrected_time"][11:23],
        "The recorder was 1 h 2 min 5 s fast",
        "2024-03-01 17:30:07 UTC+05:30 to 2024-03-01 17:30:11 UTC+05:30",
        "Some wanted footage was not searched",
        "Not searched: ",
        "Clock or frame rate changed since on 1 source",
    ]:
        assert words in text


def test_a_still_has_its_own_hash_and_time_and_no_clip(search, unpack, command, tmp_path):
    album = footage.write_stills(tmp_path / "album")
    command("ingest", album)
    found = search()
    folder = unpack(found, [hit for hit in found["hits"] if hit["still"] == "3.jpg"][:1])
    (row,) = table(folder / "sightings.csv")
    assert row["still_sha256"] == hashlib.sha256((album / "3.jpg").read_bytes()).hexdigest()
    assert (row["frame"], row["time_source"], row["clip_file"]) == ("2", "exif", "")
    assert row["recorder_time"].startswith("2024-05-03T12:00:00")
    assert np.array_equal(read_picture(folder / row["frame_file"]), read_picture(album / "3.jpg"))


def test_names_and_notes_stay_text(member, search, unpack):
    name, camera = "../<script>alert(1)</script>\\\n{{ x }}.mp4", '=HYPERLINK("x","<b>")'
    note = '@SUM(1,2)\n"></dd><iframe src=x> Tür'
    Video.objects.update(name=name, camera=camera)
    Case.objects.update(name="+</title><svg onload=x>")
    found = search()
    hit = found["hits"][0]
    verdict = {"verdict": "confirmed", "note": note}
    member.patch(f"/api/v1/searches/{found['id']}/hits/{hit['id']}/", verdict)
    folder = unpack(found, [hit], notes=True, names=True)

    report = Report(folder / "report.html")
    assert not report.tags & {"script", "b", "iframe", "svg"}
    assert all(text in report.text for text in (name, camera, note, "Confirmed"))
    (row,) = table(folder / "sightings.csv")
    assert (row["source"], row["camera"], row["note"]) == (name, f"'{camera}", f"'{note}")
    assert (row["verdict"], row["judged_by"], row["case"][:2]) == ("confirmed", "member", "'+")
    assert table(folder / "coverage.csv")[0]["camera"] == f"'{camera}"
    for entry in ZipFile(folder.with_suffix(".zip")).namelist():
        assert re.fullmatch(r"(\w+/)?\w[\w-]*\.\w+", entry, re.ASCII)


def test_refusals_name_their_cause_and_log_no_export(hall, member, search, sign_in):
    found, other = search(), search()
    ids = [found["hits"][0]["id"]]

    def refusal(ids, status):
        answer = ask(member, found, ids)
        assert answer.status_code == status
        return answer.text

    assert ask(sign_in("outsider"), found, ids).status_code == 404
    assert "at least one" in refusal([], 400)
    assert "at most 100" in refusal(list(range(101)), 400)
    assert "no hit" in refusal([other["hits"][0]["id"]], 400)
    hall.original.chmod(0o600)
    hall.original.write_bytes(hall.original.read_bytes() + b"\0")
    assert "hall.mp4 has changed" in refusal(ids, 409)
    hall.original.unlink()
    assert "hall.mp4 is missing" in refusal(ids, 409)
    SearchJob.objects.update(status="running")
    assert "not done" in refusal(ids, 409)
    assert not AuditEntry.objects.filter(action="exported").exists()


def test_a_long_sighting_gets_a_short_clip_round_its_best_frame(hall):
    def clip(frame):
        return clip_frames(Sighting(video=hall, frame=frame, time=frame / 10, start=0, end=12))

    # The second gains a second, to start at a key frame. The third has none so near.
    assert [clip(0), clip(60), clip(115)] == [range(50), range(110), range(65, 120)]


@given(st.text() | st.text("=+-@ \t\r\n\0a1"))
@example("\N{FULLWIDTH EQUALS SIGN}1+1")
def test_no_text_can_become_a_formula_and_none_is_lost(text):
    written = io.StringIO()
    csv.writer(written).writerow([cell(text), 1])
    read, _ = next(csv.reader(io.StringIO(written.getvalue(), newline="")))
    assert read in (text, f"'{text}")
    assert not read.lstrip(" \t\r\n\0").startswith(tuple("=+-@\N{FULLWIDTH EQUALS SIGN}"))


@given(st.integers(-9, 30), st.integers(-9, 30), st.integers(15, 25), st.integers(15, 25))
def test_the_mark_never_covers_what_is_in_the_box(x, y, width, height):
    pixels = np.full((60, 60, 3), 128, np.uint8)
    changed = (marked(pixels, [x, y, width, height]) != pixels).any(axis=2)
    assert not changed[max(y, 0) : y + height, max(x, 0) : x + width].any()
    assert changed[y + height, x + width]
    assert (pixels == 128).all()

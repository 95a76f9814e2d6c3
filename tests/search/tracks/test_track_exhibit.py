import csv
import hashlib
import io
import uuid
from zipfile import ZipFile

import numpy as np
import pypdfium2
import pytest

from indexing.footage.frames import frame_pixels
from indexing.media.pictures import read_picture
from search.exhibits.marking import with_path
from search.models import STEP
from tests.search.calls import SEARCHES, logged
from tests.search.tracks.street import address, cut


def unpacked(response):
    assert response.status_code == 200
    with ZipFile(io.BytesIO(response.getvalue())) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    listed = dict(line.split()[::-1] for line in files.pop("manifest.sha256").decode().splitlines())
    assert listed == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return files


def test_a_track_is_exported_alone_or_with_a_search(track, street, admin_client, work):
    track = cut(admin_client, track, last_frame=45).json()
    files = unpacked(admin_client.post(f"{address(track)}exhibit/"))
    (row,) = csv.DictReader(io.StringIO(files["tracks.csv"].decode("utf-8-sig")))
    assert (row["last_frame"], row["after"], row["source_sha256"]) == ("45", "cut", street.sha256)
    assert row["corrected_end"] == "2024-03-01T12:00:04.500+00:00"
    boxes = np.loadtxt(io.BytesIO(files[row["boxes_file"]]), delimiter=",")
    steps = np.array(track["steps"])
    assert boxes[:, [0, 2, 3, 4, 5]] == pytest.approx(steps[:, [0, 2, 3, 4, 5]] + [1, 1, 1, 0, 0])
    clean, path = (read_picture(io.BytesIO(files[row[n]])) for n in ("frame_file", "path_file"))
    assert np.array_equal(clean, frame_pixels(street, int(row["frame"])))
    drawn = np.flatnonzero((clean != path).any(axis=(0, 2)))
    assert drawn[0] < 60 and 340 < drawn[-1] < 400
    assert sum("/crops/" in name for name in files) == 18
    report = files["report.html"].decode()
    assert "Cut here" in report and "What was searched" not in report and "admin" not in report
    assert len(pypdfium2.PdfDocument(files["report.pdf"])) == 2

    search = admin_client.post(SEARCHES, {"track": track["id"]}).json()["id"]
    work()

    def export(**chosen):
        return admin_client.post(f"{SEARCHES}{search}/exhibit/", chosen, "application/json")

    hit = admin_client.get(f"{SEARCHES}{search}/").json()["hits"][0]["id"]
    both = unpacked(export(hits=[hit], tracks=[track["id"]] * 2))
    assert both["tracks.csv"] == files["tracks.csv"]
    for words in ("Sighting 1 of 1", "Track 1 of 1", "Views of a track", "own stretch"):
        assert words in both["report.html"].decode()
    assert "no track" in export(tracks=[uuid.uuid4()]).json()["tracks"][0]
    assert sum(track["id"] in entry.subject for entry in logged("exported")) == 2

    street.original.chmod(0o600)
    street.original.write_bytes(street.original.read_bytes() + b"\0")
    assert "has changed" in admin_client.post(f"{address(track)}exhibit/").json()["detail"]


def test_a_path_is_red_where_unsure_and_broken_where_nobody_was_placed():
    frames = [0, 1, 2, 30, 31]
    steps = np.array([(n, n / 10, (40 * at, 0, 20, 20), 1, 1) for at, n in enumerate(frames)], STEP)
    drawn = with_path(np.full((40, 200, 3), 99, np.uint8), steps, [(0.1, 3.0)])
    yellow, red, plain = [255, 255, 0], [255, 0, 0], [99, 99, 99]
    assert drawn[20, [30, 70, 110, 150]].tolist() == [yellow, red, plain, yellow]

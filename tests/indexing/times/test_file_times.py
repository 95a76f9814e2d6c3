"""The time that a file states: in itself, in a sidecar, and by its name."""

import io
import json
import struct
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import av
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image

from indexing.media.sidecars import Sidecars
from indexing.models import Video
from indexing.times.sidecars import read_sidecars
from indexing.times.still_metadata import time_in_still
from indexing.times.zone_offsets import recent_offsets
from tests.indexing.media.footage import write_video

LOCAL = "2024-03-15T14:30:05"
RIGHT = f"{LOCAL}-04:00"
ANDROID = {"com.android.version": "13"}
Tag = ExifTags.Base


def xmp(properties=f"><e:DateTimeOriginal>{RIGHT}</e:DateTimeOriginal></r:Description>"):
    return (
        "<?xpacket begin='\ufeff'?><x:xmpmeta xmlns:x='adobe:ns:meta/'><r:RDF xmlns:r='r'>"
        f"<r:Description xmlns:e='e' {properties}</r:RDF></x:xmpmeta><?xpacket end='w'?>"
    )


def created(time, **more):
    return {"creation_time": f"2024-03-15T{time}Z", **more}


def clip(path, seconds=1, container="matroska", **options):
    """Matroska, as it keeps any tag."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, container, numbers=range(seconds), rate=1, **options)


@pytest.fixture
def recorded(command):
    def ingest(*paths):
        added = command("ingest", *paths, "--time-zone=America/New_York")
        return [source["recorded"] for source in added["sources"]]

    return ingest


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("a.mp4", created("18:30:05")),
        ("a.mp4", created("18:30:15", **ANDROID)),
        ("VID_20240315_133005.mp4", created("18:30:17", **ANDROID)),
        ("VID_20240315_143005.mp4", created("18:30:05", **ANDROID)),
        ("20240315_143005.mp4", created("18:30:15")),
        ("2024_0315_143005_F.MP4", created("14:30:05")),
        ("2024_0315_143005_F.MP4", created("14:30:15")),
        ("PXL_20240315_183005000.mp4", created("23:11:00")),
        ("a.mp4", {"date": "2024-03-15T11:30:05-0700"}),
    ],
)
def test_a_creation_time_may_be_the_end_or_local_time(recorded, tmp_path, name, tags):
    assert recorded(clip(tmp_path / name, 10, metadata=tags)) == [RIGHT]


def test_gopro_chapters_follow_one_another(recorded, tmp_path):
    def chapter(name, time="18:30:05", **more):
        return clip(tmp_path / f"{name}.MP4", 10, metadata=created(time, **more))

    times = recorded(
        *map(chapter, ["GOPR0001", "GP010001", "GP020001", "GX030002"]),
        chapter("GH020003", timecode="14:38:55:00"),
        chapter("GH010004", "14:30:05", timecode="14:30:05:00"),
        *(chapter("GX010005"), chapter("GX020005", "18:30:15")),
    )
    clocks = ["30:05", "30:15", "30:25", None, "38:55", "30:05", "30:05", "30:15"]
    assert times == [clock and f"2024-03-15T14:{clock}-04:00" for clock in clocks]


def with_sei(path, payload):
    """A raw H.264 stream with user data before its first picture."""
    data = clip(path, 3, "h264").read_bytes()
    at = data.index(b"\0\0\1\x65")
    path.write_bytes(
        data[:at] + b"\0\0\1\6\5" + bytes([len(payload)]) + payload + b"\x80" + data[at:]
    )
    return path


def with_subtitle(path, text):
    """It appears after a second."""
    cue = io.BytesIO(f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n".encode())
    sources = av.open(clip(path.with_suffix(".plain"), 3)), av.open(cue, format="srt")
    with av.open(path, "w") as output:
        streams = [output.add_stream_from_template(each.streams[0]) for each in sources]
        for source, stream in zip(sources, streams, strict=True):
            with source:
                for packet in filter(lambda packet: packet.size, source.demux()):
                    packet.stream = stream
                    output.mux(packet)
    return path


def test_times_inside_a_video(recorded, tmp_path):
    camcorder = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM"
    micros = (1710527405 * 10**6).to_bytes(8)
    misb = b"MISPmicrosectime\x1f" + b"\xff".join(micros[at : at + 2] for at in (0, 2, 4, 6))
    edited = clip(tmp_path / "xmp.mp4", container="mp4", metadata=created("23:00:00"))
    packet = xmp().encode()
    box = (len(packet) + 24).to_bytes(4) + b"uuid" + bytes(16) + packet
    edited.write_bytes(edited.read_bytes() + box)
    tape = {"numbers": range(2), "size": (720, 576)}
    paths = [
        with_sei(tmp_path / "a.264", camcorder + bytes.fromhex("02 1828202403 1915143005")),
        with_sei(tmp_path / "b.264", misb),
        edited,
        clip(tmp_path / "c.avi", container="avi", metadata={"date": "2024/03/15 14:30:05"}),
        with_subtitle(tmp_path / "d.mkv", "Gate 2024-03-15 14:30:06"),
        write_video(tmp_path / "e.dv", "dv", "dvvideo", **tape, metadata=created("14:30:05")),
    ]
    assert recorded(*paths) == [RIGHT] * 6


@pytest.mark.parametrize(
    ("tags", "packet", "expected"),
    [
        ({Tag.DateTimeOriginal: "2024:03:15 14:30:05", Tag.OffsetTimeOriginal: "  :  "}, "", LOCAL),
        (
            {Tag.DateTimeOriginal: "2024:03:15 14:30:05", Tag.OffsetTimeOriginal: "-04:00"},
            "",
            RIGHT,
        ),
        ({Tag.DateTimeOriginal: "0000:00:00 00:00:00"}, "", None),
        ({Tag.DateTimeDigitized: "2024:03:15 14:30:05"}, "", LOCAL),
        ({Tag.MakerNote: struct.pack("<2s20x6H", b"\1\xf1", 5, 30, 14, 3, 15, 2024)}, "", LOCAL),
        ({Tag.MakerNote: struct.pack("<59s5BH", b"RECONYXUF", 5, 30, 14, 15, 3, 2024)}, "", LOCAL),
        ({Tag.MakerNote: struct.pack("<62s6H", b"RECONYXH2", 5, 30, 14, 15, 3, 2024)}, "", LOCAL),
        ({Tag.MakerNote: b"RECONYXH2"}, xmp(), RIGHT),
        ({}, xmp(f"e:ModifyDate='2025-01-01T10:00' e:DateCreated='{LOCAL}'/>"), LOCAL),
        ({}, xmp("e:ModifyDate='2025-01-01T10:00' e:DateCreated='2024-03-15'/>"), None),
    ],
)
def test_times_inside_a_still(tmp_path, tags, packet, expected):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = tags
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", exif=exif, xmp=packet.encode())
    stated = time_in_still(tmp_path / "a.jpg")
    assert (stated and stated.time.isoformat()) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.xmp", xmp(), RIGHT),
        ("a.xml", f'<?xml version="1.0"?><Meta><CreationDate value="{RIGHT}"/></Meta>', RIGHT),
        ("a.json", '{"photoTakenTime": {"timestamp": "1710513005"}}', f"{LOCAL}+00:00"),
        ("a.json", '[{"EXIF:DateTimeOriginal": "2024:03:15 14:30:05"}]', LOCAL),
        ("a.json", '{"creationTime": {"timestamp": "1710513005"}}', ""),
        ("a.json", '{"photoTakenTime": {"timestamp": "0"}}', ""),
        ("a.json", '{"photoTakenTime": ', ""),
        ("a.srt", "1\r\n00:00:00,000 --> 00:00:01,000\r\nHOME 2024.03.15 14:30:05\r\n", LOCAL),
        ("a.srt", "1\n00:05:00,000 --> 00:05:01,000\n2024.03.15 14:30:05\n", ""),
    ],
)
def test_times_in_sidecars(name, text, expected, encoding):
    assert read_sidecars([(name, io.BytesIO(text.encode(encoding)))]) == {name: expected}


@pytest.mark.parametrize(
    ("footage", "sidecar", "belongs"),
    [
        ("a/clip.mp4", "a/clip.mp4.xmp", True),
        ("a/clip.mp4", "a/CLIP.XMP", True),
        ("C0001.MP4", "C0001M01.XML", True),
        ("p.jpg", "p.jpg.supplemental-me.json", True),
        ("p(1).jpg", "p.jpg(1).json", True),
        ("p-edited.jpg", "p.jpg.json", True),
        ("p.jpg", "p.jpg(1).json", False),
        ("p.jpg", "p.mp4.json", False),
        ("a/clip.mp4", "b/clip.xmp", False),
    ],
)
def test_whose_sidecar_it_is(footage, sidecar, belongs):
    assert Sidecars([sidecar]).of(footage) == [sidecar] * belongs


def test_ingest_finds_sidecars_and_dated_folders_beside_what_it_is_given(
    command, recorded, tmp_path
):
    lone, bad = clip(tmp_path / "lone.mp4"), clip(tmp_path / "disc" / "bad.mp4")
    assert recorded(lone) == [None]
    (tmp_path / "lone.xmp").write_text(xmp(), "utf-8")
    deep = clip(tmp_path / "2024-03-15" / "18" / "gate" / "30.05.mp4")
    assert recorded(lone, tmp_path / "lone.xmp", deep.parent) == [RIGHT, RIGHT]
    assert Video.objects.get(name=deep.name).folder == "2024-03-15/18/gate"
    bad.with_suffix(".json").write_text("{")
    added = command("ingest", bad.parent)
    assert not added["skipped"]
    assert "No recording time could be read from bad.json." in added["sources"][0]["warnings"]


def test_the_api_takes_sidecars(sign_in, work, tmp_path):
    api, picture = sign_in("ann"), io.BytesIO()
    Image.new("RGB", (64, 64)).save(picture, "JPEG")
    takeout = json.dumps({"photoTakenTime": {"timestamp": "1710513005"}}).encode()
    sent = {
        "name": "photos",
        "file": [SimpleUploadedFile(name, picture.getvalue()) for name in ("a.jpg", "b.jpg")],
        "sidecar": SimpleUploadedFile("b.jpg.json", takeout),
    }
    video = api.post("/api/v1/videos/", sent, format="multipart").json()["id"]
    work()
    stills = api.get(f"/api/v1/videos/{video}/timeline/").json()["stills"]
    times = [(each["time_source"], each["recorded"]) for each in stills]
    assert times == [("", None), ("sidecar", f"{LOCAL}Z")]


def test_zones_follow_the_pinned_rules_on_the_server_and_for_browsers():
    winter = datetime(2026, 12, 1, tzinfo=UTC)  # British Columbia has stopped changing its clocks
    assert winter.astimezone(ZoneInfo("America/Vancouver")).hour == 17
    rules = {zone: r["changes"] for r in recent_offsets(2027)["rules"] for zone in r["zones"]}
    spring = int(datetime(2026, 3, 8, 10, tzinfo=UTC).timestamp())
    assert rules["America/Vancouver"][-1] == (spring, -7 * 3600)

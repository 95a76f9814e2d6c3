from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.clocks.notation import UnclearZone
from indexing.times.file_names import time_in_path

LOCAL = "2024-03-15T14:30:05"
IN_UTC = f"{LOCAL}+00:00"


def readings(path, zone="America/New_York"):
    named = time_in_path(path, ZoneInfo(zone), is_still=path.endswith("jpg"))
    return " ".join(sorted(each.isoformat() for each in named.readings))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("ch01_20240315143005_20240315150000.dav", LOCAL),
        ("cam 2 2024-03-15 at 2.30.05 PM.png", LOCAL),
        ("2024-03-15-14h30m05s.mp4", LOCAL),
        ("20240315-143005-150000.mp4", LOCAL),
        ("20240315-143005-0400.jpg", LOCAL),
        ("2024.03.15 14-30.mp4", "2024-03-15T14:30:00"),
        ("2024-03-15 12.05.00 AM.mp4", "2024-03-15T00:05:00"),
        ("15-03-2024 14.30.05.avi", LOCAL),
        ("03152024_143005.avi", LOCAL),
        ("03-03-2024 14.30.05.avi", "2024-03-03T14:30:05"),
        ("01-03-2024 14.30.05.avi", "2024-01-03T14:30:05 2024-03-01T14:30:05"),
        ("gate 2024-3-15 14-30-5.mp4", LOCAL),
        ("2024_3_5_9_7_2.mp4", "2024-03-05T09:07:02"),
        ("15.3.2024 14.30.05.mp4", LOCAL),
        ("Gate 15 Mar 2024 14.30.05.mp4", LOCAL),
        ("March 15, 2024 at 2.30.05 PM.mov", LOCAL),
        ("Side Door - 3-4-2024, 2.30.05pm.mp4", "2024-03-04T14:30:05"),
        # Zones
        ("20240315T143005Z.ts", IN_UTC),
        ("2024-03-15T14-30-05-0500.ts", f"{LOCAL}-05:00"),
        ("Gate (a1b2) - 2024-03-15 - 14.30.05-0700.mp4", f"{LOCAL}-07:00"),
        ("2024-03-15 14.30.05 GMT+5:30.mp4", f"{LOCAL}+05:30"),
        ("2024-03-15_14-30-05_UTC-7.mp4", f"{LOCAL}-07:00"),
        ("20240315_143005_CET.mp4", f"{LOCAL}+01:00"),
        ("Yard 03-15-2024, 14.30.05 PDT - 03-15-2024, 14.31.00 PDT.mp4", f"{LOCAL}-07:00"),
        ("2024-03-15 14.30.05 ESTATE.mp4", LOCAL),
        ("2024-03-15 14.30.05-14.45.00.mp4", LOCAL),
        # Makers
        ("PXL_20240315_143005123.TS.mp4", IN_UTC),
        ("2024_0315_143005_001F.MP4", LOCAL),
        ("240315_143005_001_FH.MP4", LOCAL),
        ("FILE240315-143005F.MP4", LOCAL),
        ("NO20240315-143005-000123F.MP4", LOCAL),
        ("A240315_143005_143009.264", LOCAL),
        ("1710513005-1710513009.mp4", IN_UTC),
        ("front-1710513005.123456-ab12cd.mp4", IN_UTC),
        ("1710513005123.jpg", IN_UTC),
        # Folders
        ("recordings/2024-03-15/14/gate/30.05.mp4", IN_UTC),
        ("2024-03/15/14/gate/30.05.mp4", LOCAL),
        ("record/2024Y03M15D14H/30M05S60.mp4", IN_UTC),
        ("record/20240315/14/30.mp4", "2024-03-15T14:30:00"),
        ("2024-03-15/001/dav/14/14.30.05-14.30.09[M][0@0][0].dav", LOCAL),
        ("2024-03-15/001/jpg/14/30/05[M][0@0][0].jpg", LOCAL),
        ("Camera1/2024-03-15/14-30-05.jpg", LOCAL),
        ("2024/03/15/gate/143005.mp4", LOCAL),
        ("20240315/14/143005.jpg", LOCAL),
        ("15.03.2024/gate_14-30-05.mp4", LOCAL),
        ("2024-03-20/2024-03-15/14-30-05.mp4", LOCAL),
        ("2024-03-20/20240315_143005.mp4", LOCAL),
    ],
)
def test_times_in_names_and_folders(path, expected):
    assert readings(path) == expected


@pytest.mark.parametrize(
    "path",
    [
        "gate-2024-03-01.mp4",
        "2024-03-01_1430-1500.mp4",
        "2024-03-01_0001.jpg",
        "2024-03-01_1920x1080.mp4",
        "2024-03-01_1080p.mp4",
        "240301_143005.mp4",
        "20241301_143005.mp4",
        "920240301143005.mp4",
        "2024-03-15/000123.mp4",
        "2024-03-15/101530.jpg",
        "2024-03-15/IMG_123456.mp4",
        "2024-03-15/12-03-2024.mp4",
        "14/30.05.mp4",
        "FB_IMG_1710513005123.jpg",
        "1710513005_0123456789_o.jpg",
        "482910375_1710513005_n.jpg",
        "1234567890.mp4",
    ],
)
def test_other_numbers_are_not_times(path):
    assert readings(path) == ""


def test_an_abbreviation_of_several_zones_goes_by_the_case():
    name = "2024-01-15 14.30.05 CST.mp4"
    assert readings(name).endswith("-06:00")
    assert readings(name, "Asia/Shanghai").endswith("+08:00")
    with pytest.raises(UnclearZone):
        readings(name, "Europe/London")


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2099, 1, 1)),
    st.sampled_from(
        [
            *("%Y%m%d%H%M%S", "%Y-%m-%d_%H-%M-%S", "%d.%m.%Y %H.%M.%S", "%m%d%Y_%H%M%S"),
            *("%Y-%-m-%-d %-H-%-M-%-S", "%-d.%-m.%Y %-I.%M.%S %p", "/%Y/%m/%d/%H.%M.%S"),
        ]
    ),
)
def test_the_true_time_is_always_among_the_readings(moment, layout):
    assert moment.replace(microsecond=0) in time_in_path(f"cam_07_{moment:{layout}}.mp4").readings

from zoneinfo import ZoneInfo

import pytest

from indexing.clocks.faces import read_face

AFTERNOON = "2024-03-15T14:30:05"


def readings(text, zone="America/New_York"):
    face = read_face(text, ZoneInfo(zone))
    return sorted({time.isoformat() for time in face.times.values()}) if face else []


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-15 14:30:05",
        "CAM 01 2024/03/15 14:30:05.120",
        "15.03.202414:30:05",
        "03\u201315\u20132024 Fri 02:30:05 PM",
        "3/15/2024 2:30:05pm",
        "Mar 15 20242:30:05 PM",
        "2024-03-15 2:30:05 PM M 1/3",
        "14:30:05 15/03/2024",
        "15 MAR 2024 | 14:30:05",
        "Mar.15,2024 PM 2:30:05",
        "2024年03月15日 星期五 14:30:05",
        "2O24-O3-15 14:3O:05",
        "20240315 14:30:05",
        "03/15/24 14:30:05",
        "SUN DECK CAMERA 2024-03-15 14:30:05 21°C",
    ],
)
def test_the_usual_layouts_are_read(text):
    assert readings(text) == [AFTERNOON]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-15 T18:30:05Z AXON BODY", ["2024-03-15T18:30:05+00:00"]),
        ("2024-03-15 14:30:05 -0700", [f"{AFTERNOON}-07:00"]),
        ("03/15/2024 14:30:05 PDT", [f"{AFTERNOON}-07:00"]),
        ("03/15/2024 12:05AM", ["2024-03-15T00:05:00"]),
        ("03/04/2024 14:30:05", ["2024-03-04T14:30:05", "2024-04-03T14:30:05"]),
        ("03/04/2024 Wed 14:30:05", ["2024-04-03T14:30:05"]),
        ("15/03/24 14:30:05", ["2015-03-24T14:30:05", AFTERNOON]),
    ],
)
def test_zones_weekdays_and_doubtful_orders(text, expected):
    assert readings(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-15 Mon 14:30:05",
        "2024-03-15 02:30:05 BM",
        "2024-03-15 02:30:05 P",
        "2024-03-15 4:30:05",
        "15/03/20114:30:05",
        "2024-03-15 1 4:30:05",
        "2024-03-1 14:30:05",
        "1 5/03/2024 14:30:05",
        "2024-03-15 14:30:0",
        "2024-03-15 14 10:05",
        "2024-03-15 14:3005",
        "2024-03-15 14:30:65",
        "2084-03-15 14:30:05",
        "1970-01-01 00:00:05",
        "2024-03-15 09:00 - 17:00",
        "14:30:05",
        "2024-03-15",
    ],
)
def test_text_that_may_be_misread_gives_no_time(text):
    assert readings(text) == []

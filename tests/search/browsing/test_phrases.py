from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.browsing.phrases import read_line

CAMERAS = ["Gate", "Car park (east)", "2", "Green"]
DAYS = date(2024, 3, 9), date(2024, 3, 20)


def read(line):
    filters, unused = read_line(line, CAMERAS, *DAYS)
    return " ".join(f"{name}={value}" for name, value in sorted(filters.items())), unused


@pytest.mark.parametrize(
    ("line", "filters"),
    [
        ("red top, rucksack, after 14:00", "bag=true day_from=14:00 upper=red"),
        ("Dark blue T-shirt and gray trousers.", "lower=grey upper=blue"),
        ("someone in red with jeans", "kind=person lower=blue upper=red"),
        ("dark coat, black jeans", "lower=black upper=black"),
        ("all in black", "lower=black upper=black"),
        ("green dress", "lower=green upper=green"),
        ("silver van at the gate going left", "camera=Gate direction=left kind=van upper=grey"),
        ("car park (east), left to right", "camera=Car park (east) direction=right"),
        ("green, camera 2, away", "camera=2 direction=away upper=green"),
        ("parked cars for more than 5 min", "direction=nowhere kind=car shortest=300"),
        ("under 10s", "longest=10"),
        ("between 2pm and 2:30 pm", "day_from=14:00 day_to=14:30"),
        ("22:00-06:00", "day_from=22:00 day_to=06:00"),
        ("after 14 before 1530", "day_from=14:00 day_to=15:30"),
        ("around midnight", "day_from=23:45 day_to=00:15"),
        (
            "on 1st March in the morning",
            "day_from=05:00 day_to=12:00 from=2024-03-01 to=2024-03-01",
        ),
        ("after 2024-03-01 14:00, until yesterday", "from=2024-03-01T14:00 to=2024-03-19"),
    ],
)
def test_a_line_is_understood(line, filters):
    assert read(line) == (filters, [])


@pytest.mark.parametrize(
    ("line", "filters", "unused"),
    [
        (
            "A man in a red top with a rucksack, about 14:00",
            "bag=true day_from=13:45 day_to=14:15 kind=person upper=red",
            ["man"],
        ),
        ("red hat, tall, black rucksack", "bag=true", ["red hat", "tall", "black"]),
        ("blue coat, no bag, not red", "upper=blue", ["no bag", "not red"]),
        ("red and white top, green jacket", "upper=red", ["and white", "green jacket"]),
        ("left a suitcase", "bag=true", ["left"]),
        ("after 25:00, 31 June, after 2", "", ["after 25:00", "31 June", "after 2"]),
    ],
)
def test_words_that_were_not_used_are_given_back(line, filters, unused):
    assert read(line) == (filters, unused)


WORDS = "red top not and after 14:00 2 pm March to gate \0 , - p\u0131nk \u0663 more than min"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join))
def test_any_line_is_read_and_nothing_is_made_up(line):
    _, unused = read(f"{line}; zebra")
    assert unused[-1] == "zebra"
    assert all(word in line for phrase in unused[:-1] for word in phrase.split())

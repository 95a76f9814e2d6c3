import numpy as np
import pytest
from PIL import ImageColor

from indexing.attributes.colour_names import COLOURS
from indexing.attributes.colours import colour_shares
from indexing.attributes.direction import directions_of
from indexing.attributes.matching import CLEAR_BAG, bag_score, clear_colours
from indexing.networks import detector

CLOTH = {
    **{"#17151a": "black", "#77777a": "grey", "#e8e8ee": "white", "#b81f24": "red"},
    **{"#ee7a14": "orange", "#e6d22e": "yellow", "#2f7a3a": "green", "#2a4fb0": "blue"},
    **{"#5c2d86": "purple", "#ee82b4": "pink", "#6b4426": "brown", "#1c2747": "blue"},
    **{"#a9cdf0": "blue", "#6d1620": "red", "#b39a6c": "brown", "#46586e": "blue"},
    "#b86408": "orange",
}
BOX = np.array([130.0, 60, 48, 120])


def street(top, trousers="#17151a", ground="#8c8c8c", light=(1, 1, 1)):
    """A thin figure, whose box is mostly ground, below a grey wall and a white sky."""
    pixels = np.empty((240, 320, 3))
    for place, colour in [
        *((np.s_[:], ground), (np.s_[:50], "#909090"), (np.s_[:12], "#f0f0f0")),
        *((np.s_[60:78, 148:160], "#c08a68"), (np.s_[78:122, 145:163], top)),
        *((np.s_[122:180, 144:152], trousers), (np.s_[122:180, 157:165], trousers)),
    ]:
        pixels[place] = ImageColor.getrgb(colour)
    noise = np.random.default_rng(0).normal(0, 3, (240, 320, 1))
    return (pixels * light + noise).clip(0, 255).astype(np.uint8)


def worn(pixels, box=BOX, foreground=None):
    return [clear_colours(part) for part in colour_shares(pixels, box, "person", foreground)]


@pytest.mark.parametrize("light", [(1, 1, 1), (1, 0.86, 0.68), (0.8, 0.9, 1), (0.6, 0.6, 0.6)])
def test_cloth_keeps_its_name_under_a_lamp_in_shade_and_at_dusk(light):
    assert set(CLOTH.values()) == set(COLOURS)
    named = {cloth: worn(street(cloth, ground="#4d7a30", light=light))[0] for cloth in CLOTH}
    assert named == {cloth: [name] for cloth, name in CLOTH.items()}


@pytest.mark.parametrize("ground", ["#8c8c8c", "#4d7a30", "#a5452f"])
def test_the_ground_is_not_taken_for_their_clothes(ground):
    assert worn(street("#17151a", "#46586e", ground)) == [["black"], ["blue"]]


def test_nor_is_a_sign_that_stands_before_them():
    pixels, foreground = street("#b81f24"), np.full((120, 160), 255, np.uint8)
    pixels[78:122, 140:159], foreground[39:61, 70:80] = (30, 160, 60), 0
    assert worn(pixels)[0] == ["green"]
    assert worn(pixels, foreground=foreground)[0] == ["red"]


@pytest.mark.parametrize("tint", [(1, 1, 1), (0.8, 1, 0.8), (1, 0.85, 1)])
def test_night_footage_has_no_colour_even_with_a_tint_and_a_coloured_clock(tint):
    night = (street("#b81f24").mean(axis=2, keepdims=True) * tint).astype(np.uint8)
    night[4:12, 200:310] = (255, 255, 0)
    assert not colour_shares(night, BOX, "person").any()


@pytest.mark.parametrize("box", [(-20, -50, 48, 120), (319, 239, 30, 60), (100, 100, 0.4, 0.4)])
def test_a_box_may_be_tiny_or_over_the_edge(box):
    shares = colour_shares(street("red", ground="green"), np.array(box, float), "vehicle")
    assert shares.sum(axis=1) == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ((500, 105, 40, 100), ["right"]),
        ((0, 400, 40, 100), ["left", "towards"]),
        ((310, 140, 20, 50), ["away"]),  # from a low camera
        ((300, 100, 40, 50), ["nowhere"]),  # behind a counter
        ((310, 100, 40, 100), ["nowhere"]),
    ],
)
def test_directions(last, expected):
    assert directions_of(np.linspace((300, 100, 40, 100), last, 60)) == expected


def test_one_who_turns_back_went_both_ways():
    there = np.linspace((300, 100, 40, 100), (0, 100, 40, 100), 30)
    assert directions_of(np.r_[there, there[::-1]]) == ["left", "right"]


def test_a_bag_goes_to_the_person_who_has_it(monkeypatch):
    chances = np.zeros((1, 5, 92), "f4")
    chances[0, range(5), [1, 1, 3, 27, 33]] = 0.99, 0.98, 0.97, 0.8, 0.9
    people = [(0.2, 0.5, 0.1, 0.6), (0.28, 0.5, 0.1, 0.6)]
    car, rucksack, suitcase = (0.7, 0.5, 0.3, 0.3), (0.26, 0.4, 0.05, 0.2), (0.7, 0.5, 0.1, 0.1)

    class Network:
        def run(self, *_):
            return chances, np.array([[*people, car, rucksack, suitcase]], "f4")

    monkeypatch.setattr(detector.sessions, "session", lambda _: Network())
    assert detector.detect(street("red"))[:, 6] == pytest.approx([0, 0.8, 0])


def test_one_glimpse_of_a_bag_among_many_looks_is_not_enough():
    assert bag_score(np.array([0.95, *[0.2] * 20])) < CLEAR_BAG < bag_score(np.full(6, 0.7))
    assert bag_score(np.empty(0)) == 0

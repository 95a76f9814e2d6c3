import pytest

from indexing.boxes import iou
from search.evaluation.metrics import evaluate, judge

BOX = [10, 10, 20, 20]


def sighting(*frames, **more):
    return {"pattern": "p", "source": "a", "boxes": {str(n): BOX for n in frames}, **more}


def hit(frame, **more):
    return {"source": "a", "frame": frame, "box": BOX, "strength": "possible", **more}


def test_overlap_is_intersection_over_union():
    assert iou(BOX, [20, 10, 20, 20]) == pytest.approx(1 / 3)
    assert iou(BOX, [40, 40, 5, 5]) == 0


def test_repeats_and_ignored_sightings_take_no_rank():
    truth = [sighting(1, 2), sighting(5), sighting(7, ignore=True), sighting(9)]
    result = judge([hit(1, strength="likely"), hit(2), hit(7), hit(3), hit(5)], truth)
    assert result.average_precision == pytest.approx((1 + 2 / 3) / 3)
    assert (result.recall, result.first, result.repeats, result.likely) == (2 / 3, True, 0.5, 1)


@pytest.mark.parametrize("wrong", [{"source": "b"}, {"box": [20, 10, 20, 20]}])
def test_a_hit_must_be_in_the_right_place(wrong):
    result = judge([hit(1, **wrong), hit(1)], [sighting(1)])
    assert (result.average_precision, result.first) == (0.5, False)


def test_only_the_first_hundred_hits_count():
    assert judge([hit(0)] * 100 + [hit(1)], [sighting(1)]).recall == 0


def test_each_query_is_judged_against_its_own_pattern():
    truth = {
        "queries": [{"pattern": "p"}, {"pattern": "q"}],
        "sightings": [sighting(1), sighting(2, pattern="q")],
    }
    figures = evaluate(truth, [[hit(1, strength="likely")], [hit(1)]])
    assert figures == {"mAP": 0.5, "recall": 0.5, "first": 0.5, "repeats": 0, "likely": 0.5}

"""From evidence to paint, with boxes made by hand."""

import json

import numpy as np
import pytest

from indexing.networks.kinds import Kind
from search.redaction.obscuring import GREY, obscured
from search.redaction.people import people_in
from search.redaction.plans import Basis, Plan, as_rows, between_keys
from search.redaction.subject import Kept
from search.redaction.watching import Evidence, Trail

FRAMES, SIZE = range(100), (400, 200)
BLACK = np.zeros((200, 400), np.uint8)


def moving(start, end, y=50, width=40, height=100):
    keys = as_rows([[0, start, y, width, height], [99, end, y, width, height]])
    return between_keys(keys, FRAMES)


def found(box, score=0.5, kind=Kind.PERSON):
    return Trail(as_rows([[0, *box]]), score, list(Kind).index(kind))


def plan_of(kept, tracks=(), trails=(), motion=()):
    evidence = Evidence(list(tracks), list(trails), as_rows(motion), near=5)
    return Plan(FRAMES, SIZE, people_in(evidence, kept))


def painted(plan, frame, box):
    x, y, width, height = np.rint(box).astype(int)
    return (obscured(BLACK, plan, frame)[y : y + height, x : x + width] == GREY).mean()


WALKER, OTHER = moving(20, 120), moving(300, 300)
SUBJECT = Kept.on_one_frame(0, WALKER[0, 1:])


def test_nothing_of_a_bystander_can_be_recovered():
    plan = plan_of(SUBJECT, [WALKER, OTHER])
    first = np.random.default_rng(0).integers(256, size=(200, 400, 3), dtype=np.uint8)
    second = first.copy()
    second[45:152, 295:345] ^= 255
    assert np.array_equal(obscured(first, plan, 50), obscured(second, plan, 50))
    assert np.array_equal(obscured(first, plan, 50)[:, :200], first[:, :200])


def test_doubtful_figures_and_unknown_movement_are_hidden_but_not_a_passing_car():
    doubtful, unknown, car = [200, 10, 20, 40], [250, 10, 30, 30], [200, 120, 150, 60]
    trails = [found(doubtful, 0.3), found(car, 0.99, Kind.CAR)]
    plan = plan_of(SUBJECT, [WALKER], trails, [[0, *unknown], [0, *car], WALKER[0]])
    shares = [painted(plan, 0, box) for box in (doubtful, unknown, car, WALKER[0, 1:])]
    assert shares == [1, 1, 0, 0]


def test_someone_in_front_is_hidden_whole_and_someone_behind_leaves_the_subjects_face():
    face = [30, 50, 20, 20]
    nearer, farther = moving(35, 35, y=55, height=120), moving(35, 35, y=45, height=80)
    plan = plan_of(SUBJECT, [WALKER, nearer])
    assert painted(plan, 0, [37, 55, 36, 120]) == painted(plan, 0, [35, 82, 40, 93]) == 1
    striding = moving(45, 45, y=50, width=70, height=120)
    plan = plan_of(SUBJECT, [WALKER, striding])
    assert (painted(plan, 0, [30, 50, 20, 15]), painted(plan, 0, [56, 50, 48, 120])) == (0, 1)
    plan = plan_of(SUBJECT, [WALKER, farther])
    assert (painted(plan, 0, face), painted(plan, 0, [58, 45, 17, 18])) == (0, 1)


def test_whoever_passes_a_thing_or_drives_it_is_not_the_subject():
    sign, passer = moving(190, 190, y=80, width=15, height=15), moving(140, 220)
    plan = plan_of(Kept(50, sign), [passer])
    assert painted(plan, 0, sign[0, 1:]) == 0
    assert all(painted(plan, frame, passer[frame, 1:]) > 0.99 for frame in FRAMES)
    driver = [150, 70, 20, 25]
    plan = plan_of(Kept.on_one_frame(0, [100, 60, 200, 90]), trails=[found(driver)])
    assert (painted(plan, 0, driver), painted(plan, 0, [220, 60, 80, 90])) == (1, 0)


def test_the_known_boxes_overrule_a_tracker_that_swaps_two_people():
    first, second = np.r_[WALKER[:50], OTHER[50:]], np.r_[OTHER[:50], WALKER[50:]]
    plan = plan_of(Kept(0, WALKER), [first, second])
    assert all(painted(plan, frame, OTHER[frame, 1:]) == 1 for frame in FRAMES)
    assert all(painted(plan, frame, WALKER[frame, 1:]) == 0 for frame in FRAMES)


def test_a_box_picks_one_who_is_tracked_just_afterwards_and_not_a_larger_person_round_it():
    large = moving(10, 10, y=20, width=90, height=170)
    plan = plan_of(SUBJECT, [large, WALKER[2:]])
    (person,) = (each for each in plan.people if each.is_subject and each.basis is Basis.PERSON)
    assert np.array_equal(person.boxes, WALKER[2:])


BEHIND, GLIMPSED = moving(28, 128, y=52, height=90), moving(32, 132, y=52, height=90)


@pytest.mark.parametrize(
    "evidence",
    [
        {"tracks": [WALKER, BEHIND]},
        {"tracks": [WALKER, np.delete(BEHIND, np.s_[10:90], axis=0)]},
        {"tracks": [WALKER, BEHIND[58:]]},
        {"tracks": [WALKER], "trails": [Trail(each[50:51], 0.8, 0) for each in (WALKER, GLIMPSED)]},
    ],
    ids=["tracked", "lost meanwhile", "not yet found", "only glimpsed"],
)
def test_a_box_round_someone_who_is_covered_never_keeps_whoever_covers_them(evidence):
    box = BEHIND[50, 1:] + ([-4, 0, 0, 0] if len(evidence["tracks"]) > 1 else [4, 0, 0, 0])
    plan = plan_of(Kept.on_one_frame(50, box), **evidence)
    assert plan.is_undecided and not len(plan.subject)
    assert all(painted(plan, frame, WALKER[frame, 1:]) == 1 for frame in FRAMES)
    assert painted(plan, 50, box) == 1


def test_company_is_no_reason_for_doubt_if_the_box_plainly_fits_one():
    beside = moving(45, 145, y=45)
    for kept in SUBJECT, Kept.on_one_frame(0, [30, 80, 10, 10]):
        plan = plan_of(kept, [beside, WALKER])
        assert not plan.is_undecided and np.array_equal(plan.subject, WALKER)


def test_a_badge_where_two_people_overlap_has_a_wearer_only_if_one_is_plainly_before_the_other():
    badge = Kept.on_one_frame(0, [35, 80, 10, 10])
    assert np.array_equal(plan_of(badge, [BEHIND, WALKER]).subject, WALKER)
    assert plan_of(badge, [moving(30, 130), WALKER]).is_undecided


def test_the_plan_says_where_the_subject_may_have_been_confused():
    unsure = [np.array([5, 6]), np.array([20, 21, 23, 70])]
    (subject, _) = people_in(Evidence([OTHER, WALKER], [], as_rows([]), 5, unsure), SUBJECT)
    assert subject.unsure == [[20, 23], [70, 70]]


def test_the_subject_is_shown_from_when_they_are_first_found_alone():
    early = [Trail(row[None], 0.8, 0) for row in WALKER[6:10]]
    kept = Kept.on_one_frame(50, WALKER[50, 1:])
    assert np.array_equal(plan_of(kept, [WALKER[10:]], early).subject, WALKER[6:])
    assert plan_of(kept, [WALKER[10:], moving(50, 50)], early).subject[0, 0] == 10


def test_edits_hide_reveal_and_draw_and_outlast_json():
    plan = plan_of(SUBJECT, [WALKER, OTHER])
    drawn = [
        {"keys": [[0, 200, 0, 10, 10]]},
        {"first_frame": 10, "last_frame": 40, "keys": [[30, 20, 0, 9, 9], [10, 0, 0, 9, 9]]},
    ]
    edited = plan.edited({"hidden": [1], "revealed": [1, 2], "drawn": drawn})
    edited = Plan.from_json(json.loads(json.dumps(edited.as_json())))
    assert [painted(edited, 0, each[0, 1:]) for each in (WALKER, OTHER)] == [1, 0]
    assert painted(edited, 99, [200, 0, 10, 10]) == 1
    places = [(9, 0), (20, 10), (40, 20), (41, 20)]
    assert [painted(edited, frame, [x, 0, 9, 9]) for frame, x in places] == [0, 1, 1, 0]
    assert edited.summary() == {"hidden": 1, "revealed": 1, "drawn": 2}


@pytest.mark.parametrize(
    "edits",
    [
        [],
        {"shown": []},
        {"revealed": [9]},
        {"revealed": [True]},
        {"hidden": [[1]]},
        {"drawn": {}},
        {"drawn": [[]]},
        {"drawn": [{"keys": []}]},
        {"drawn": [{"keys": [[]]}]},
        {"drawn": [{"keys": [[100, 0, 0, 5, 5]]}]},
        {"drawn": [{"keys": [[0, 0, 0, 0, 5]]}]},
        {"drawn": [{"keys": [[0, 0, 0, 1e300, 5]]}]},
        {"drawn": [{"keys": [[0, 0, 0, 5, 5]] * 2}]},
        {"drawn": [{"keys": [[0, 0, 0, 5, 5]], "first_frame": 5, "last_frame": 4}]},
    ],
)
def test_bad_edits_are_refused(edits):
    with pytest.raises(ValueError, match=r"\.$"):
        plan_of(SUBJECT, [WALKER]).edited(edits)


def test_a_plan_for_other_footage_is_refused():
    plan = plan_of(SUBJECT, [WALKER])
    for pixels, frame in (BLACK, 100), (BLACK.T, 0):
        with pytest.raises(ValueError, match="other footage"):
            obscured(pixels, plan, frame)

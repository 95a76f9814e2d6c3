import numpy as np
import pytest

from search.recognition.gallery import build_gallery
from search.recognition.parameters import PARAMETERS
from search.recognition.ranking import Example, Recogniser
from tests.search.recognition.crowds import Crowd, recogniser_of

ABSENT = range(900, 920)


def likely(ranking):
    return set(np.flatnonzero(ranking.evidence >= 0).tolist())


@pytest.mark.parametrize("seed", range(2))
def test_a_picture_finds_its_person_on_both_cameras_and_seldom_an_absent_one(seed):
    crowd = Crowd(seed)
    recogniser = recogniser_of(crowd.source(0, range(30)), crowd.source(1, range(30)))
    for person in range(10):
        ranking = recogniser.rank([Example(crowd.views(person, 0, 1))])
        assert set(np.argsort(-ranking.evidence)[:2]) == {person, 30 + person}
        assert likely(ranking) == {person, 30 + person}
    wrong = [likely(recogniser.rank([Example(crowd.views(each, 0, 1))])) for each in ABSENT]
    assert sum(map(bool, wrong)) <= len(ABSENT) / 10


@pytest.mark.parametrize("people", [[1], [1, 2], [1, 2, 1], [1, 1, 1], [1] * 30 + [2, 3]])
@pytest.mark.parametrize("views", [1, 5])
def test_without_rivals_closeness_decides(people, views):
    crowd = Crowd(0)
    recogniser = recogniser_of(crowd.source(0, people, count=views))
    ranking = recogniser.rank([Example(crowd.views(1, 0, 1))])
    assert likely(ranking) == {row for row, person in enumerate(people) if person == 1}
    assert not any(likely(recogniser.rank([Example(crowd.views(each, 0, 1))])) for each in ABSENT)


def test_a_double_who_is_in_view_with_the_known_visit_is_not_likely():
    crowd = Crowd(0)
    frames = [(0, 50), (10, 60), (48, 99), *((100 * n, 100 * n + 5) for n in range(2, 22))]
    recogniser = recogniser_of(crowd.source(0, [1, 1, 1, *range(2, 22)], frames))
    assert likely(recogniser.rank([Example(crowd.views(1, 0, 1), 0, 0)])) == {0, 2}


def test_verdicts_raise_and_sink_their_like():
    crowd = Crowd(0)
    recogniser = recogniser_of(crowd.source(0, [1, 2, 2, 1, *range(3, 30)]))
    own, other = (Example(crowd.views(row + 1, 0, 1), 0, row) for row in (0, 1))
    plain = recogniser.rank([own])
    assert likely(plain) == {0, 3}
    assert likely(recogniser.rank([own, other])) == {0, 1, 2, 3}
    rejected = recogniser.rank([own], [other])
    assert likely(rejected) == {0, 3} and rejected.evidence[2] < plain.evidence[2] - 1


def test_a_case_with_no_vehicle_ranks_none():
    crowd, parameters = Crowd(0), PARAMETERS["vehicle"]
    for sources in ([], [crowd.source(0, [1])]):
        gallery = build_gallery(sources, "vehicle", parameters)
        ranking = Recogniser(gallery, "vehicle", parameters, None).rank(
            [Example(crowd.views(1, 0))]
        )
        assert not len(ranking.evidence)


def test_where_all_look_alike_neither_a_stranger_nor_a_slight_likeness_is_likely():
    crowd = Crowd(0)
    crowd.traits *= 0.5
    recogniser, wrong = recogniser_of(crowd.source(0, range(40))), 0
    for person in range(10):
        own = crowd.views(person, 0, 1)
        assert likely(recogniser.rank([Example(own)])) == {person}
        slight = (0.25 * own + 0.75 * crowd.views(900 + person, 0, 1)).round().astype(own.dtype)
        wrong += len(likely(recogniser.rank([Example(slight, 0)])))
    assert wrong <= 1

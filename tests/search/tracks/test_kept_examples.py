"""What a search learns from is kept while its frame is at hand, and is the same as if decoded."""

import numpy as np
import pytest

from indexing.footage.frames import frame_pixels
from search.models import Track
from search.pictures import EXAMPLE_MARGIN, example_picture, keep_example, surroundings
from search.tracks.views import query_views


def refuse_to_decode(*_arguments):
    pytest.fail("a frame was decoded again")


def test_kept_examples_need_no_decoding_and_lose_nothing(track, street, monkeypatch):
    views = [(view["frame"], view["box"]) for view in query_views(Track.objects.get())]
    for box in ([-5.5, 3.25, 40, 30], [street.width - 20, street.height - 9.5, 30, 30]):
        keep_example(street, 7, box, frame_pixels(street, 7))
        views.append((7, box))
    monkeypatch.setattr("search.pictures.frame_pixels", refuse_to_decode)
    for frame, box in views:
        pixels, place = example_picture(street, frame, box)
        decoded, true_place = surroundings(frame_pixels(street, frame), box, EXAMPLE_MARGIN)
        assert np.array_equal(pixels, decoded) and place == true_place

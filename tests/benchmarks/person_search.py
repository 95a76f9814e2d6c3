"""Compares a search by one view of a person with a search by several views from their track.

    .venv/bin/python -m tests.benchmarks.person_search SEQUENCE

SEQUENCE holds video.mp4 and truth.txt, in MOTChallenge text. Each person is followed from a true
box early and late in their walk, and five seconds each way of the track are kept. The other footage
is a still from each second of the video, leaving out three more seconds each way.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from indexing.boxes import iou
from indexing.engine.profiles import DEFAULT
from indexing.media.survey import survey_video
from indexing.media.video import read_frame, read_samples
from indexing.tracking.chunks import TrackerInput
from indexing.tracking.following import CannotFollow, follow
from indexing.tracking.views import clear_views
from search.engine.query import MAX_EXAMPLES, prepare_query
from search.engine.query_check import QueryError
from search.engine.searching import Target
from tests.planting import index, sightings

KEPT, LEFT_OUT = 5, 8  # seconds


def average_precision(views, target, truth):
    """`truth` is the person's box in each still that shows them."""
    query = prepare_query(*views[0], DEFAULT, confirmed=views[1:])
    wanted, total = dict(truth), 0
    for rank, hit in enumerate(sightings(query, target), 1):
        if hit.frame in wanted and iou(hit.box, wanted[hit.frame]) >= 0.5:
            del wanted[hit.frame]
            total += (len(truth) - len(wanted)) / rank
    return total / len(truth)


def compare(footage, stills, segments, boxes, frame):
    times = footage.survey.times
    other = abs(times[stills] - times[frame]) > LEFT_OUT
    truth = {n: boxes[each] for n, each in enumerate(stills) if each in boxes and other[n]}
    if len(truth) < 3:
        return {}
    track = follow(footage, frame, boxes[frame]).track
    kept = np.flatnonzero(abs(track.times - times[frame]) <= KEPT)
    steps = kept[clear_views(track.boxes[kept], track.clarity[kept], MAX_EXAMPLES)]
    places = [(frame, boxes[frame]), *zip(track.frames[steps], track.boxes[steps], strict=True)]
    drawn, *views = [(read_frame(footage.path, footage.survey, n), tuple(box)) for n, box in places]
    queries = {
        "The box that was drawn": [drawn],
        "The clearest view": views[:1],
        "Several views": views,
    }
    target = Target(0, segments, lambda numbers, _times: other[numbers])
    return {name: average_precision(each, target, truth) for name, each in queries.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sequence", type=Path)
    sequence = parser.parse_args().sequence.absolute()
    footage = TrackerInput(sequence / "video.mp4", survey_video(sequence / "video.mp4"))
    people = defaultdict(dict)
    for frame, person, x, y, *size in np.loadtxt(sequence / "truth.txt", delimiter=",")[:, :6]:
        people[person][int(frame) - 1] = (x - 1, y - 1, *size)
    everything = range(footage.survey.frame_count)
    samples = list(read_samples(footage.path, footage.survey, everything, 1, print))
    stills, results, refused = [each.frame for each in samples], [], 0
    with tempfile.TemporaryDirectory() as folder:
        segments = index(Path(folder), [each.pixels for each in samples], stills=True).segments
        for boxes in people.values():
            for share in (0.25, 0.75):
                frame = sorted(boxes)[int(share * len(boxes))]
                try:
                    results.append(compare(footage, stills, segments, boxes, frame))
                except (CannotFollow, QueryError):
                    refused += 1
    results = [each for each in results if each]
    print(f"{len(results)} queries; {refused} more could not be followed or searched for")
    for name in results[0]:
        print(f"{name:<24} mAP {np.mean([each[name] for each in results]):.3f}")
    wins = sum(each["Several views"] > each["The box that was drawn"] for each in results)
    print(f"Several views beat the drawn box in {wins}")


if __name__ == "__main__":
    main()

"""What refining a search buys: `python -m tests.benchmarks.refinement SET...`.

A set's truth confirms or rejects each query's first five sightings. Those five are then left out
of the truth and of both rankings, and the rest is scored as `benchmark` scores it.
"""

import json
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from indexing.boxes import iou
from indexing.engine.profiles import DEFAULT
from indexing.engine.samples import Sample
from indexing.engine.segment import save_segment
from indexing.engine.training import train_segments
from indexing.media.pictures import read_picture
from indexing.media.survey import survey_video
from indexing.media.video import read_frame, read_samples
from search.engine.query import prepare_query
from search.engine.searching import Target, search
from search.evaluation.metrics import judge

JUDGED = 5


class Corpus:
    def __init__(self, folder, scratch):
        self.names, self.readers, self.targets = [], [], []
        for key, path in enumerate(sorted(folder.iterdir())):
            if path.is_dir():
                stills = [read_picture(each) for each in sorted(path.iterdir())]
                samples = (Sample(frame, 0, pixels) for frame, pixels in enumerate(stills))
                self.readers.append(stills.__getitem__)
            else:
                survey = survey_video(path)
                frames = range(survey.frame_count)
                samples = read_samples(path, survey, frames, DEFAULT.samples_per_second, print)
                self.readers.append(partial(read_frame, path, survey))
            files = []
            for segment in train_segments(samples, DEFAULT, stills=path.is_dir()):
                files.append(scratch / f"{key}-{len(files)}")
                save_segment(segment, files[-1])
            self.names.append(path.name)
            self.targets.append(Target(key, files))

    def ranking(self, pixels, box, **examples):
        *_, final = search(prepare_query(pixels, box, DEFAULT, **examples), self.targets, 120)
        return [{**vars(hit), "source": self.names[hit.key]} for hit in final.sightings]

    def examples(self, hits):
        return [(self.readers[hit["key"]](hit["frame"]), hit["box"]) for hit in hits]


def shows(hit, sighting):
    return judge([hit], [{**sighting, "ignore": False}]).recall > 0


def repeats(hit, judged):
    """Whether a hit is on a sighting that was judged."""
    if hit["key"] != judged["key"]:
        return False
    if hit["frame"] == judged["frame"]:
        return iou(hit["box"], judged["box"]) > 0.3
    moments = judged["path"] if judged["end"] > judged["start"] else []
    return any(at == hit["time"] and iou(hit["box"], box) > 0.3 for at, *box in moments)


def measure(folder, corpus):
    truth = json.loads((folder / "truth.json").read_text())
    scores, seconds = [], []
    for query in truth["queries"]:
        pixels = read_picture(folder / query["image"])
        true = [each for each in truth["sightings"] if each["pattern"] == query["pattern"]]
        first = corpus.ranking(pixels, query["box"])
        judged = first[:JUDGED]
        rest = [
            {**each, "ignore": True} if any(shows(hit, each) for hit in judged) else each
            for each in true
        ]
        if all(each.get("ignore") for each in rest):
            continue
        right = [any(shows(hit, each) for each in true) for hit in judged]
        confirmed, rejected = (
            corpus.examples(
                hit for hit, verdict in zip(judged, right, strict=True) if verdict == wanted
            )
            for wanted in (True, False)
        )
        began = time.perf_counter()
        second = corpus.ranking(pixels, query["box"], confirmed=confirmed, rejected=rejected)
        seconds.append(time.perf_counter() - began)
        unjudged = (
            [h for h in hits if not any(repeats(h, j) for j in judged)] for hits in (first, second)
        )
        scores.append([judge(hits, rest).average_precision for hits in unjudged])
    unrefined, refined = (round(statistics.mean(each), 3) for each in zip(*scores, strict=True))
    median = round(statistics.median(seconds), 3)
    return {"queries": len(scores), "unrefined": unrefined, "refined": refined, "seconds": median}


if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as scratch:
            print(folder.name, measure(folder, Corpus(folder / "corpus", Path(scratch))))

"""Runs all four experiments with both profiles, and writes their figures and a table."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from indexing.engine.profiles import DEFAULT, PAPER, Profile
from indexing.media.pictures import encode_picture
from search.evaluation.images import ExperimentImages, outside_pictures, text_pictures
from search.evaluation.trials import Trial, run_trial

BIG_PAPER = replace(PAPER, trees=20, depth=10)


class Experiment(NamedTuple):
    name: str  # of its figures
    title: str
    published: str
    footage: ExperimentImages
    profile: Profile


def experiments(street: ExperimentImages) -> list[Experiment]:
    white, chequered = text_pictures(chequered=False), text_pictures(chequered=True)
    outside = replace(PAPER, outside_pictures=outside_pictures())
    return [
        Experiment(
            "1", "Text on white, outside negatives", "Found, with background noise", white, outside
        ),
        Experiment(
            "2",
            "Text on white, negatives by contrast",
            "Found, with no votes in the background",
            white,
            PAPER,
        ),
        Experiment("3a", "Chequerboard, 5 trees of depth 5", "7 of 10", chequered, PAPER),
        Experiment("3b", "Chequerboard, 20 trees of depth 10", "10 of 10", chequered, BIG_PAPER),
        Experiment(
            "4",
            f"A logo in {street.count} frames",
            "Found in some frames, with false hot spots",
            street,
            PAPER,
        ),
    ]


def _outcome(trial: Trial) -> str:
    if trial.footage.truth is None:
        return f"Hot spots in {len(trial.hottest)} frames: judge the figure by eye"
    return (
        f"{trial.found} of {len(trial.footage.truth)}; false hot spots: {trial.false_hot_spots}; "
        f"heat in the background: {trial.background_share:.0%}"
    )


def write_report(folder: Path, street: ExperimentImages) -> Iterator[str]:
    """Yields the lines of the table as they are earned, and then saves it."""
    folder.mkdir(parents=True, exist_ok=True)
    lines = ["| Experiment | Published | Paper profile | Default profile |", "|---|---|---|---|"]
    yield from lines
    for name, title, published, footage, paper in experiments(street):
        outcomes = []
        for label, profile in (("paper", paper), ("default", DEFAULT)):
            trial = run_trial(footage, profile)
            (folder / f"{name}-{label}.png").write_bytes(encode_picture(trial.figure(), "png"))
            outcomes.append(_outcome(trial))
        lines.append(f"| {name}. {title} | {published} | {' | '.join(outcomes)} |")
        yield lines[-1]
    (folder / "results.md").write_text("\n".join(lines) + "\n", encoding="utf-8")

"""How many labelled people the API gets wrong for a zone, over many zones.

    .venv/bin/python -m tests.benchmarks.zones SEQUENCE FOLDER

SEQUENCE holds video.mp4 and truth.txt. FOLDER is scratch space, which keeps the index for another
run. Zones are random boxes that someone enters. A visit stands for the person it is mostly on, and
a person is wrong if they are listed and were never in the zone, or the other way about.
"""

import argparse
import os
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
from django.core.management import call_command

from houghsite.cli import set_up
from indexing.boxes import overlaps
from tests.benchmarks.tracking import OFF_PERSON, read_truth

SIDES = ((0.05, 0.15), (0.15, 0.35), (0.35, 0.7))  # of a zone, as shares of the picture's
ZONES = 200  # of each size


def person_on(visit, truth):
    """0 for someone who is not labelled."""
    votes = Counter()
    for frame, box in zip(visit.steps["frame"].tolist(), visit.steps["box"], strict=True):
        if frame in truth:
            people, boxes = truth[frame]
            shares = overlaps(box[None], boxes)[0]
            votes[int(people[shares.argmax()]) if shares.max() > OFF_PERSON else 0] += 1
    return max(votes, key=votes.get, default=0)


def zones_and_people(truth, size, sides):
    feet = defaultdict(list)
    for people, boxes in truth.values():
        for person, (x, y, width, height) in zip(people.tolist(), boxes, strict=True):
            feet[person].append((x + width / 2, y + height))
    feet = {person: np.array(own) for person, own in feet.items()}
    chance = np.random.default_rng(0)
    while True:
        extent = (chance.uniform(*sides, 2) * size).round()
        low = chance.uniform(0, size - extent).round()
        inside = {
            person
            for person, own in feet.items()
            if ((low <= own) & (own <= low + extent)).all(axis=1).any()
        }
        if inside:
            yield ",".join(map(str, [*low, *extent])), inside


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sequence", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    folder = options.folder.resolve()
    os.environ["HOUGHSITE_DATA_DIR"] = str(folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "houghsite.settings"
    set_up()
    call_command("migrate", verbosity=0)
    call_command("ingest", options.sequence / "video.mp4")
    from django.contrib.auth.models import User
    from rest_framework.test import APIClient

    from indexing.models import Video

    video, truth = Video.objects.get(), read_truth(options.sequence / "truth.txt")
    client, (user, _) = APIClient(SERVER_NAME="localhost"), User.objects.get_or_create(username="a")
    video.case.members.add(user)
    client.force_authenticate(user)
    who = {visit.pk: person_on(visit, truth) for visit in video.visits.all()}
    print(f"{'Sides':<12}{'Zones with 0, 1, 2... wrong':<32}{'Mean':>6}{'Listed twice':>14}")
    for sides in SIDES:
        wrong, repeats = [], []
        zones = zones_and_people(truth, np.array([video.width, video.height]), sides)
        for zone, inside in islice(zones, ZONES):
            asked = {"video": video.pk, "kind": "person", "zone": zone, "page_size": 1000}
            listed = client.get("/api/v1/visits/", asked).json()["results"]
            people = [who[visit["id"]] for visit in listed if who[visit["id"]]]
            wrong.append(len(inside ^ set(people)))
            repeats.append(len(people) - len(set(people)))
        name, counts = "{:.0%} to {:.0%}".format(*sides), str(np.bincount(wrong).tolist())
        print(f"{name:<12}{counts:<32}{np.mean(wrong):>6.2f}{np.mean(repeats):>14.2f}")


if __name__ == "__main__":
    main()

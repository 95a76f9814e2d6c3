"""What an exhibit holds of each sighting."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import cast

from indexing.media.crops import encode_crop
from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import encode_picture
from search.exhibits.exhibit import MARKED, Exhibit
from search.exhibits.facts import JUDGEMENT_COLUMNS, Facts, facts_of, judgement_rows
from search.exhibits.marking import marked
from search.exhibits.report import REPORT_PICTURE_SIDE, Entry, embedded
from search.exhibits.stretches import Stretch
from search.judgements.reviews import Opinion
from search.judgements.services import reader
from search.models import Appearance
from search.pictures import CROP_MARGIN


def add_sightings(exhibit: Exhibit, stretches: Sequence[Stretch]) -> list[Entry]:
    read, entries = reader(exhibit.progress.maker()), []
    for stretch in stretches:
        try:
            entries.append(_add_sighting(exhibit, stretch, _given(exhibit, read(stretch.review))))
        except UnreadableMedia as error:
            raise UnreadableMedia(f"{stretch.video}: {error}") from error
    columns = [field.name for field in fields(Facts)]
    exhibit.archive.add_table("sightings.csv", columns, (vars(entry.facts) for entry in entries))
    judgements = (row for entry in entries for row in entry.judgements)
    exhibit.archive.add_table("judgements.csv", JUDGEMENT_COLUMNS, judgements)
    return entries


def _given(exhibit: Exhibit, opinions: Sequence[Opinion]) -> list[Opinion]:
    """Without the notes and names, unless they were asked for."""
    named = [replace(each, author_name=exhibit.name(each.author_name)) for each in opinions]
    if exhibit.export.notes:
        return named
    return [replace(each, note="", noted=None) for each in named if each.verdict]


def _add_sighting(exhibit: Exhibit, stretch: Stretch, opinions: Sequence[Opinion]) -> Entry:
    shown, item = cast(Appearance, stretch.shown), stretch.item
    facts = facts_of(shown, item.number, item.frames, stretch.review.verdict, opinions)
    facts = replace(facts, case=exhibit.case_name(shown.video.case))
    pixels = stretch.renderer.pixels(shown.frame)
    exhibit.add_picture(facts.frame_file, pixels, stretch, shown.frame)
    with_mark = marked(pixels, shown.box)
    exhibit.add_picture(facts.marked_file, with_mark, stretch, shown.frame, MARKED)
    if facts.clip_file:
        exhibit.add_clip(facts.clip_file, stretch)
    return Entry(
        facts,
        judgement_rows(item.number, opinions, shown.video.case.zone),
        note_cases={case for each in opinions if each.note for case in each.note_cases},
        picture=embedded(encode_picture(with_mark, "jpeg", REPORT_PICTURE_SIDE)),
        crop=embedded(encode_crop(pixels, shown.box, CROP_MARGIN)),
    )

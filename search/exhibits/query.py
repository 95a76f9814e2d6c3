"""The picture that an exhibit gives of what was searched for."""

from indexing.media.crops import encode_crop, surroundings
from indexing.media.pictures import encode_picture
from indexing.models import Still, Video
from search.exhibits.exhibit import MARKED, TRANSFORMATION_COLUMNS, Exhibit, decoding_steps
from search.exhibits.marking import marked
from search.exhibits.report import embedded
from search.models import SearchJob
from search.pictures import query_pixels
from search.redaction.planning import redact_picture

QUERY_FILE = "query-marked.png"


def query_origin(search: SearchJob) -> Video | Still | None:
    if not search.video or search.frame is None:
        return None
    return search.video.stills.filter(frame=search.frame).first() or search.video


def add_query(exhibit: Exhibit, search: SearchJob) -> str:
    """Gives its crop for the report, or nothing if its video has been deleted."""
    if not search.has_picture:
        return ""
    pixels, box = query_pixels(search), search.box
    if exhibit.export.redact:  # no review shows this picture, so only what is in the box leaves
        pixels = redact_picture(pixels, box)
        picture, steps = surroundings(pixels, box, 0)[0], ["Redacted", "Cropped to the box"]
    else:
        picture, steps = marked(pixels, box), [MARKED]
    exhibit.archive.add(QUERY_FILE, encode_picture(picture, "png"))
    steps.append("Saved as PNG, without loss")
    if search.video and (origin := query_origin(search)):
        frames = range(search.frame or 0, (search.frame or 0) + 1)
        exhibit.record_origin(QUERY_FILE, origin, frames, decoding_steps(search.video) + steps)
    else:
        row = {"file": QUERY_FILE, "source_sha256": search.image_sha256}
        row |= {"source": "An uploaded picture", "transformations": ". ".join(["Decoded", *steps])}
        exhibit.transformations.append(dict.fromkeys(TRANSFORMATION_COLUMNS) | row)
    return embedded(encode_crop(pixels, box, 0))

"""Gets the pieces of a video ready for the many people who may be playing them."""

from pathlib import Path

from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from indexing.api.decoding import COPIES, FRAMES
from indexing.footage.frames import survey_for_viewing
from indexing.footage.surveys import require_original
from indexing.media.viewing import needs_encoding, viewing_copy, viewing_path
from indexing.models import Video
from indexing.storage import locked


def piece_file(request: Request, video: Video, number: int, encoded: bool) -> Path:
    """One that is ready, as an original is, never waits behind those that are being made."""
    no_such_piece = NotFound(f"{video} has no piece {number}.")
    if video.is_stills:
        raise no_such_piece
    survey = survey_for_viewing(video, encoded)
    require_original(video)
    piece = video.original, survey, number, video.cache_folder
    try:
        path = viewing_path(*piece)
    except IndexError:
        raise no_such_piece from None
    if path.exists():
        return path

    def make_once() -> Path:
        with locked(f"pieces-{path.name[:2]}"):
            return viewing_copy(*piece)

    return (COPIES if needs_encoding(survey, number) else FRAMES).run(request, make_once)

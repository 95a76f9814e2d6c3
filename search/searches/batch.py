"""Reads a file of queries: {"queries": [{"image": PATH, "box": [x, y, w, h]}, ...]}."""

import json
from pathlib import Path
from typing import Any

from indexing.boxes import Box, parse_box


def read_batch(path: Path) -> dict[str, Any]:
    """The file's contents. Raises ValueError, with a message for the user, if it is no batch."""
    try:
        batch = json.loads(path.read_bytes())
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(batch, dict) or not isinstance(batch.get("queries"), list):
        raise ValueError(f'{path} must hold {{"queries": [{{"image": PATH, "box": [...]}}, ...]}}.')
    return batch


def parse_entry(entry: object, folder: Path) -> tuple[Path, Box | None]:
    """One query's picture and box. Raises ValueError, which refuses that query alone."""
    if not isinstance(entry, dict) or not isinstance(entry.get("image"), str):
        raise ValueError('The query needs an "image", the path of a picture.')
    # Without a box the whole picture is searched, so a misspelt key must not pass for no box.
    for key in entry.keys() - {"box"}:
        if "box" in key.lower() and "box" not in entry:
            raise ValueError(f'The query has "{key}" but no "box".')
    box = entry.get("box")
    return folder / entry["image"], None if box is None else parse_box(box)

"""Which models there are, and where their files are. This module imports nothing heavy."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_cache_path

from indexing.atomic_write import atomic_write

_REMEDY = "An administrator can install them with “houghsite fetch_models”."
NOT_INSTALLED = f"The models that find people and vehicles are not installed. {_REMEDY}"
DAMAGED = f"The models that find people and vehicles are damaged. {_REMEDY}"

WEIGHTS = "model.safetensors"
# A folder of our own, or one from `hf download` or `git clone`, or the hub's cache.
_LAYOUTS = "*.safetensors", f"*/{WEIGHTS}", f"*/*/{WEIGHTS}", f"models--*/snapshots/*/{WEIGHTS}"
_SEAL_SIZE = 66


class ModelsUnavailable(Exception):
    """Its message tells the user what is wrong and how to mend it."""


@dataclass(frozen=True)
class Model:
    graph: str  # the built file, whose number goes up whenever it would come out differently
    repository: str
    revision: str
    size: int
    sha256: str


DETECTOR = Model(
    graph="detector-2.onnx",
    repository="facebook/detr-resnet-50",
    revision="1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    size=166_587_896,
    sha256="830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
)
BACKBONE = Model(
    graph="backbone-3.onnx",
    repository="timm/resnet18.a1_in1k",
    revision="491b427b45c94c7fb0e78b5474cc919aff584bbf",
    size=46_807_446,
    sha256="80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
MODELS = DETECTOR, BACKBONE
QUICK_BACKBONE = replace(BACKBONE, graph="quick-backbone-1.onnx")  # its third stage, in 8 bits
GRAPHS = *MODELS, QUICK_BACKBONE


def folder() -> Path:
    """Outside the data folder, so that data folders share it and backups leave it out."""
    named = os.environ.get("HOUGHSITE_MODELS_DIR")
    return Path(named).expanduser().resolve() if named else user_cache_path("houghsite") / "models"


def missing() -> str:
    """Empty if the models are installed, and otherwise what is wrong, in words for users."""
    for model in MODELS:
        if not os.access(folder() / model.graph, os.R_OK) and not any(_weights(model)):
            return NOT_INSTALLED
    return ""


def sound_weights(model: Model) -> Path | None:
    """The hub's file, if the folder has an undamaged copy."""
    for path in _weights(model):
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == model.sha256:
                return path
    return None


def sound_graph(model: Model) -> Path | None:
    """The built file, if it is undamaged. A damaged one might run, and see nobody."""
    path = folder() / model.graph
    try:
        content = memoryview(path.read_bytes())
    except OSError:
        return None
    return path if _seal(content[:-_SEAL_SIZE]) == content[-_SEAL_SIZE:] else None


def save_graph(model: Model, graph: bytes) -> None:
    with atomic_write(folder() / model.graph) as partial:
        partial.write_bytes(graph + _seal(graph))


def _seal(graph: bytes | memoryview) -> bytes:
    """The graph's hash as ONNX's `doc_string` field, so that it can end the file."""
    return b"\x32\x40" + hashlib.sha256(graph).hexdigest().encode()


def _weights(model: Model) -> Iterator[Path]:
    for layout in _LAYOUTS:
        with suppress(OSError):  # a folder that may not be read
            for path in sorted(folder().glob(layout)):
                if os.access(path, os.R_OK) and path.stat().st_size == model.size:
                    yield path

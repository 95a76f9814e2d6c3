"""Which models there are, and where their files are. This module imports nothing heavy."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

WEIGHTS = "model.safetensors"
# A folder of our own, or one from `hf download` or `git clone`, or the hub's cache.
_LAYOUTS = "*.safetensors", f"*/{WEIGHTS}", f"*/*/{WEIGHTS}", f"models--*/snapshots/*/{WEIGHTS}"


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
    graph="detector-1.onnx",
    repository="facebook/detr-resnet-50",
    revision="1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    size=166_587_896,
    sha256="830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
)
BACKBONE = Model(
    graph="backbone-1.onnx",
    repository="timm/resnet18.a1_in1k",
    revision="491b427b45c94c7fb0e78b5474cc919aff584bbf",
    size=46_807_446,
    sha256="80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
MODELS = DETECTOR, BACKBONE


def folder() -> Path:
    """Outside the data folder, so that data folders share it and backups leave it out."""
    named = os.environ.get("HOUGHSITE_MODELS_DIR")
    return Path(named).expanduser().resolve() if named else user_cache_path("houghsite") / "models"


def missing() -> str:
    """Empty if the models can be used, and otherwise what is wrong, in words for users."""
    if all(graph_path(model) or weights_path(model) for model in MODELS):
        return ""
    return (
        "The models that find people and vehicles are not installed. "
        "An administrator can install them with “houghsite fetch_models”."
    )


def graph_path(model: Model) -> Path | None:
    path = folder() / model.graph
    return path if os.access(path, os.R_OK) else None


def weights_path(model: Model) -> Path | None:
    """The hub's file, known by its size. Its hash is checked when it is read."""
    for layout in _LAYOUTS:
        try:
            for path in sorted(folder().glob(layout)):
                if os.access(path, os.R_OK) and path.stat().st_size == model.size:
                    return path
        except OSError:
            continue
    return None

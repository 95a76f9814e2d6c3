"""Downloads the models' weights and builds their graphs. Nothing else contacts the hub."""

import fcntl
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from indexing.atomic_write import atomic_write
from indexing.networks import store
from indexing.networks.store import Model, ModelsUnavailable

LICENCES = Path(__file__).with_name("LICENCES.txt")
_PATIENCE = 5  # seconds for the hub's first answer


def fetch(say: Callable[[str], object]) -> None:
    """Install whatever is missing or damaged. It may be interrupted, or run twice at once."""
    if all(map(store.sound_graph, store.GRAPHS)):
        return
    from indexing.networks.graphs.writing import write_graph

    folder = store.folder()
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for abandoned in folder.glob(".*.partial"):
            abandoned.unlink(missing_ok=True)
        with atomic_write(folder / LICENCES.name) as partial:
            shutil.copyfile(LICENCES, partial)
        for model in store.GRAPHS:
            if store.sound_graph(model):
                continue
            if not store.sound_weights(model):
                say(f"Downloading {model.repository} ({model.size / 1e6:.0f} MB).")
                _download(model)
            store.save_graph(model, write_graph(model))


def _download(model: Model) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub

    place = store.folder() / model.repository
    place.mkdir(parents=True, exist_ok=True)
    try:
        # The download itself would try again for half a minute, at every `make run`.
        url = hub.hf_hub_url(model.repository, store.WEIGHTS, revision=model.revision)
        hub.get_hf_file_metadata(url, timeout=_PATIENCE)
        hub.hf_hub_download(
            model.repository,
            store.WEIGHTS,
            revision=model.revision,
            local_dir=place,
            force_download=True,  # what is there is damaged
        )
    except Exception as error:  # the hub's own, its HTTP library's, or the disk's
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelsUnavailable(
            f"{model.repository} could not be downloaded from {hub.constants.ENDPOINT}: {reason}"
        ) from error
    finally:
        shutil.rmtree(place / ".cache", ignore_errors=True)
    if not store.sound_weights(model):
        (place / store.WEIGHTS).unlink()
        raise ModelsUnavailable(f"The download of {model.repository} has the wrong SHA-256.")

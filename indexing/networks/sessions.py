"""One session for each model in each process, opened at its first use."""

import logging
import os
import threading
from contextlib import suppress
from pathlib import Path

from indexing.networks import runtime, store
from indexing.networks.store import Model

logger = logging.getLogger(__name__)

_sessions: dict[tuple[Path, Model], runtime.Session] = {}
_opening = threading.Lock()


def session(model: Model) -> runtime.Session:
    """Raises ModelsUnavailable if the model is missing or damaged."""
    key = store.folder(), model
    with _opening:
        if key not in _sessions:
            _sessions[key] = _open(model)
        return _sessions[key]


def _open(model: Model) -> runtime.Session:
    # The backbone stays on the processor, so that stored vectors are alike on every host.
    if model is store.DETECTOR and (on_gpu := _open_on_gpu(model)):
        return on_gpu
    return runtime.open_session(store.sound_graph(model) or _build(model))


def _open_on_gpu(model: Model) -> runtime.Session | None:
    if not runtime.has_gpu_runtime() or store.missing():
        return None
    from indexing.networks.graphs.writing import write_graph

    try:
        if not store.sound_weights(model):
            raise FileNotFoundError(f"It needs the weights of {model.repository}.")
        return runtime.open_gpu_session(write_graph(model, exact=True))
    except Exception as error:  # ONNX Runtime's errors have no other base in common
        logger.warning("The GPU cannot be used, so the processor will find people: %s", error)
        return None


def _build(model: Model) -> bytes:
    """For a folder that holds only the hub's files."""
    from indexing.networks.graphs.writing import write_graph

    graph = write_graph(model)
    with suppress(OSError):  # in a read-only folder, each process builds its own
        store.save_graph(model, graph)
    return graph


def _forget() -> None:
    """A child has neither its parent's GPU nor the thread that may hold the lock."""
    global _opening
    _opening = threading.Lock()
    _sessions.clear()


os.register_at_fork(after_in_child=_forget)

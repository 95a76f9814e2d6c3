"""One session for each model in each process, opened at its first use."""

import os
import threading
from pathlib import Path

from indexing.networks import runtime, store
from indexing.networks.store import Model, ModelsUnavailable

_sessions: dict[tuple[Path, Model], runtime.Session] = {}
_opening = threading.Lock()


def session(model: Model) -> runtime.Session:
    key = store.folder(), model
    with _opening:
        if key not in _sessions:
            _sessions[key] = _open(model)
        return _sessions[key]


def _open(model: Model) -> runtime.Session:
    if problem := store.missing():
        raise ModelsUnavailable(problem)
    if path := store.graph_path(model):
        return runtime.open_session(path)
    from indexing.networks import building

    return runtime.open_session(building.build(model))


def _forget() -> None:
    global _opening
    _opening = threading.Lock()
    _sessions.clear()


os.register_at_fork(after_in_child=_forget)

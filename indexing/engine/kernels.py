"""How hot loops are compiled: without the GIL, and cached outside the data folder.

Kernels cast indices to uint64 in their inner loops. A signed index may be negative, so numba tests
each one and wraps it round, which keeps the loop from being vectorised. Every term of such an index
is cast, since one signed term makes the sum signed again. In the same way, constants are cast to
float32 so that they do not widen a sum to float64.

Kernels do not check their indices, unless NUMBA_BOUNDSCHECK=1 is in the environment.
"""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numba.extending
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

# LLVM's fast-math flags, less the two that assume there is no NaN and no infinity.
_FAST_MATHS = {"reassoc", "contract", "arcp", "nsz", "afn"}


@cache
def _cache_folder(package: Path) -> str:
    """numba misses a change to a helper in another file, so each state of the code has a folder."""
    files = sorted({*Path(__file__).parent.rglob("*.py"), *package.rglob("*.py")})
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
    if numba.config.BOUNDSCHECK:  # type: ignore[attr-defined]  # numba's own cache key omits it
        digest += "-boundscheck"
    return str(Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("houghsite")) / digest)


class _QuickCache(FunctionCache):
    """numba's own first imports its whole compiler, which takes longer than most searches."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def _compiled(function: Function, **options: Any) -> Function:
    folder = _cache_folder(Path(function.__code__.co_filename).parent)
    numba.config.CACHE_DIR = folder  # type: ignore[attr-defined]
    settings = {"nogil": True, "fastmath": _FAST_MATHS, "error_model": "numpy"}
    compiled = numba.njit(function, **settings, **options)  # type: ignore[call-overload]
    compiled._cache = _QuickCache(function)
    return compiled


def kernel(function: Function) -> Function:
    return _compiled(function)


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """An operation written in LLVM. Kernels call it without the definition's first argument."""
    return numba.extending.intrinsic(definition)


def lean_kernel(function: Function) -> Function:
    """For loops that allocate nothing: atomic reference counts would cost more than the work."""
    return _compiled(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A lean kernel that is compiled into each caller, where its arguments may be constants."""
    return _compiled(function, _nrt=False, forceinline=True)

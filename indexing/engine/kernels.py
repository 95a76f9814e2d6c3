"""How hot loops are compiled: without the GIL, and cached outside the data folder."""

import hashlib
import os
from pathlib import Path

import numba
from platformdirs import user_cache_path

# numba notices a change only in a kernel's own file. Kernels may use compiled helpers and
# constants of these modules alone, and a change to any of them starts a new cache.
_SHARED_MODULES = ("kernels.py", "codes.py", "grid.py", "trees.py")
_sources = b"".join(Path(__file__).with_name(name).read_bytes() for name in _SHARED_MODULES)
_cache = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("houghsite") / "kernels")
numba.config.CACHE_DIR = str(_cache / hashlib.sha256(_sources).hexdigest()[:12])  # type: ignore[attr-defined]

_FAST_MATHS = {"reassoc", "contract", "arcp", "nsz", "afn"}
kernel = numba.njit(nogil=True, cache=True, fastmath=_FAST_MATHS, error_model="numpy")
# For loops that allocate nothing. Reference counts are atomic, and cost more than the work.
lean_kernel = numba.njit(
    nogil=True, cache=True, fastmath=_FAST_MATHS, error_model="numpy", _nrt=False
)  # type: ignore[call-overload]

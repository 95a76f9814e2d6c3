"""The limit on a process's open files, which often starts as low as 256."""

import resource
from contextlib import suppress


def raise_open_file_limit(wanted: int) -> int:
    """Raise it towards `wanted`, as far as the system allows. Returns the limit now in force."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS has a lower limit than it gives
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(wanted, hard)), hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]

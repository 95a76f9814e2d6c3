"""Which sidecars, the small text files that tell of a recording, belong to which footage."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

_SUFFIXES = ("xmp", "json", "xml", "srt")  # the most trusted first
# Google Takeout cuts a long name anywhere, and numbers a namesake after the picture's suffix.
_TAKEOUT = re.compile(r"(?P<stem>.+?)(?P<suffix>\.\w{3,4})(?:\.[a-z-]*)?(?P<number>\(\d+\))?\.json")


def is_sidecar(name: str) -> bool:
    return name.lower().rpartition(".")[2] in _SUFFIXES


class Sidecars:
    """Some sidecars' paths, by the footage that each could belong to."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_owner: defaultdict[str, list[str]] = defaultdict(list)
        for path in filter(is_sidecar, paths):
            lower = path.lower()
            owners = {lower.rpartition(".")[0], lower.removesuffix("m01.xml")}  # Sony adds M01
            if match := _TAKEOUT.fullmatch(lower):
                owners.add(f"{match['stem']}{match['number'] or ''}{match['suffix']}")
            for owner in owners:
                self._by_owner[owner].append(path)

    def of(self, path: str) -> list[str]:
        """The best first: clip.mp4.xmp comes before clip.xmp."""
        lower = path.lower()
        owners = dict.fromkeys([lower, lower.rpartition(".")[0], lower.replace("-edited.", ".")])
        found = [sidecar for owner in owners for sidecar in self._by_owner.get(owner, ())]
        return sorted(found, key=lambda name: _SUFFIXES.index(name.lower().rpartition(".")[2]))


def share_out(
    paths: Sequence[str], sources: Iterable[Iterable[int]], skipped: Sequence[int]
) -> tuple[list[list[int]], list[int]]:
    """Each source's sidecars, and what is still skipped. Files are given as places in `paths`."""
    places = {paths[place]: place for place in skipped}
    sidecars = Sidecars(places)
    shares = [
        sorted({places[name] for file in files for name in sidecars.of(paths[file])})
        for files in sources
    ]
    taken = {place for share in shares for place in share}
    return shares, [place for place in skipped if place not in taken]

"""The manual stays short, and what it points to exists."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
MOST_PAGES, MOST_WORDS = 14, 20_000

PACKAGES = "houghsite|frontend|search|indexing|tests"
SOURCE_PATH = re.compile(
    r"(?<![\w./-])(?:"
    rf"(?P<full>(?:{PACKAGES}|static|templates|docs|\.ci)/(?:[\w./-]*[\w/])?)"
    rf"|-m (?P<module>(?:{PACKAGES})[\w.]*)"
    r"|(?P<short>[\w/-]+\.(?:py|js|toml))\b)"
)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", read(page), flags=re.DOTALL | re.MULTILINE)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def missing_sources(page: Path) -> Iterator[str]:
    """A short name is in the folder that the page last named, or else at the top."""
    folder = ROOT
    for match in SOURCE_PATH.finditer(read(page)):
        if full := match["full"]:
            places = [ROOT / full]
            folder = ROOT / full if full.endswith("/") else folder
        elif module := match["module"]:
            path = ROOT / module.replace(".", "/")
            places = [path.with_suffix(".py"), path / "__main__.py"]
        else:
            places = [folder / match["short"], ROOT / match["short"]]
        if not any(place.exists() for place in places):
            yield str(places[0].relative_to(ROOT))


@each_page
def test_links_lead_somewhere(page):
    assert list(broken_links(page)) == []


@each_page
def test_named_source_paths_exist(page):
    assert list(missing_sources(page)) == []


def test_the_checks_notice_faults(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# 1. A title\n[a](#1-a-title) [b](#gone) [c](gone.md) [d](https://example.org/#x)\n"
        "```sh\n# gone\npython -m tests.gone\n```\n"
        "`search/gone/` `indexing/times/` holds `parsing.py`, but not `plan.py`.\n"
    )
    assert list(broken_links(page)) == ["#gone", "gone.md"]
    assert list(missing_sources(page)) == ["tests/gone.py", "search/gone", "indexing/times/plan.py"]


def test_the_manual_is_short():
    assert len(PAGES) <= MOST_PAGES
    assert sum(len(read(page).split()) for page in PAGES) <= MOST_WORDS

"""The manual's pages, and the parts of them that tests read."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}

_BLOCK = re.compile(r"(?:^`([\w./-]+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.M | re.S)


def blocks(page):
    """Each fenced block as (the file that the line above names, its language, its content)."""
    return _BLOCK.findall(PAGES[page].read_text(encoding="utf-8"))


def prose(page):
    return _BLOCK.sub("", PAGES[page].read_text(encoding="utf-8"))


def sections(page):
    """Each heading with the text up to the next."""
    parts = re.split(r"^#+ (.*)$", prose(page), flags=re.M)
    return list(zip(parts[1::2], parts[2::2], strict=True))


def rows(text, header=""):
    """The cells of the rows of those tables whose header starts with `header`."""
    tables = re.findall(rf"^\| {re.escape(header)}.*\n\|---.*\n((?:\|.*\n)+)", text, re.M)
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in "".join(tables).splitlines()]


def codes(text):
    return re.findall(r"`([^`]+)`", text)

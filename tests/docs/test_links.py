import re
from pathlib import Path

import pytest

from tests.docs.manual import PAGES, ROOT, codes, prose, sections


def links(page):
    return [link for link in re.findall(r"\]\((\S+?)\)", prose(page)) if "://" not in link]


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading, _ in sections(page)}


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = PAGES[page].parent / name if name else PAGES[page]
    return target.exists() and (not anchor or anchor in anchors(target.name))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_the_readme_lists_every_page():
    assert PAGES.keys() - {Path(link).name for link in links("README.md")} == {"README.md"}


def test_the_architecture_names_paths_that_exist():
    paths = [code for code in codes(prose("architecture.md")) if re.fullmatch(r"[\w.]+/[\w./]*", code)]
    assert paths
    assert [
        path for path in paths if not ((ROOT / path).exists() or (ROOT / "sotu_tui" / path).exists())
    ] == []

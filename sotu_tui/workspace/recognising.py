"""What an existing file holds, as far as the write guard must know. Readers know more than an outline."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_bytes
from sotu_tui.files.roles import Role, role_by_outline
from sotu_tui.files.source import Source
from sotu_tui.files.workbooks import is_workbook


def role_by_reading(path: Path) -> Role | None:
    """None for a file that none of our readers plainly takes."""
    for recognise in _RECOGNISERS:
        with suppress(InputError):
            if role := recognise(path):
                return role
    return None


def _workbook(path: Path) -> Role | None:
    """We write none, so it is someone's own, whatever its columns are."""
    return Role.WORKBOOK if is_workbook(read_bytes(path)) else None


def _log(path: Path) -> Role | None:
    from sotu_tui.logs.reading import has_log_records

    return Role.LOG if has_log_records(path) else None


def _servers(path: Path) -> Role | None:
    from sotu_tui.discovery.readers.mcp_configs import listed_servers

    return None if listed_servers(Source(path)) is None else Role.SERVERS


def _feedback(path: Path) -> Role | None:
    from sotu_tui.feedback.label_files import is_from_elsewhere

    return Role.OTHERS_FEEDBACK if is_from_elsewhere(Source(path)) else None


def _gold(path: Path) -> Role | None:
    from sotu_tui.evaluation.gold_reader import load_gold

    return Role.GOLD if len(load_gold(path)) else None


def _catalog(path: Path) -> Role | None:
    from sotu_tui.discovery.readers.loading import load_catalog

    # Any mapping of text to text reads as a catalog, so reading as one is not enough.
    return Role.CATALOG if "description" in Source(path).text.casefold() and len(load_catalog(path)) else None


# Other programs' files go first: a log has `tools` as a catalog does, and a score has a `run_id`.
_RECOGNISERS: tuple[Callable[[Path], Role | None], ...] = (
    _log,
    _workbook,
    _servers,
    _feedback,
    role_by_outline,
    _gold,
    _catalog,
)

"""The demo workspace: bundled read-only, and used through a copy."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path

from sotu_tui.files.bundled import bundled_path
from sotu_tui.files.documents import dump_json, read_document
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.workspace.settings import SETTINGS_FILE

# Where each bundled file goes in a workspace.
DEMO_FILES = {
    "fixtures/catalog.json": "catalog.json",
    "fixtures/resume.md": "resume.md",
    "fixtures/job.md": "job.md",
    "fixtures/career-memory.jsonl": "data/memory/career-memory.jsonl",
    "fixtures/career-profile.json": "data/memory/career-profile.json",
    "evals/tool-discovery/gold_queries.v1.json": "evals/tool-discovery/gold_queries.v1.json",
    "evals/tool-discovery/latest.json": "evals/tool-discovery/latest.json",
    "evals/memory/gold_queries.v1.json": "evals/memory/gold_queries.v1.json",
    # Last, because a folder that has it counts as whole.
    f"fixtures/{SETTINGS_FILE}": SETTINGS_FILE,
}


def ensure_demo() -> Path:
    """The user's own copy, made on first use. Deleting it resets the demo."""
    folder = user_data_path("sotu") / "demo"
    if not (folder / SETTINGS_FILE).exists():
        with locked(folder / SETTINGS_FILE):
            if not (folder / SETTINGS_FILE).exists():
                copy_demo(folder)
    return folder


def copy_demo(folder: Path) -> None:
    for source, target in DEMO_FILES.items():
        write_atomic(folder / target, _content(source), Role.DEMO, private=target.startswith("data/"))


def _content(source: str) -> bytes:
    """A bundled file, with the paths inside it moved to where their files go."""
    if source.endswith("latest.json"):
        report = read_document(bundled_path(source)).value
        for entry in report["inputs"]:
            named = Path(os.path.normpath(Path(source).parent / entry["path"])).as_posix()
            # The overlay is recorded before it exists.
            target = DEMO_FILES.get(named, named.removeprefix("fixtures/"))
            entry["path"] = _relative(target, to=DEMO_FILES[source])
            entry["sha256"] = entry["sha256"] and hashlib.sha256(_content(named)).hexdigest()
        return dump_json(report)
    content = bundled_path(source).read_bytes()
    if source.endswith(SETTINGS_FILE):
        for named, target in DEMO_FILES.items():
            content = content.replace(f'"{_relative(named, to=source)}"'.encode(), f'"{target}"'.encode())
    return content


def _relative(path: str, *, to: str) -> str:
    return Path(os.path.relpath(path, Path(to).parent)).as_posix()

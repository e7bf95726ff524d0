"""A folder that is read as one input: a set of agent skills."""

import os
from pathlib import Path

_NOTE_ENDINGS = (".md", ".markdown", ".mdx", ".txt")
SKILL_FILE = "skill.md"
_DEEPEST = 6
_NEVER_HOLD_SKILLS = (".git", ".venv", "node_modules", "__pycache__")


def read_files(folder: Path) -> list[Path]:
    """All that any reader takes from a folder."""
    return list(dict.fromkeys([*skill_files(folder), *note_files(folder)]))


def note_files(folder: Path) -> list[Path]:
    """Markdown and text files, in a fixed order, without hidden ones."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        names = (name for name in sorted(files) if name[0] != "." and name.lower().endswith(_NOTE_ENDINGS))
        found += (path for name in names if (path := Path(parent, name)).is_file())
    return found


def skill_files(folder: Path) -> list[Path]:
    """In order of path. Links are followed, since skills are often installed as links."""
    found, seen = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        here = Path(parent)
        own = [here / name for name in files if name.casefold() == SKILL_FILE]
        is_new = (real := os.path.realpath(parent)) not in seen
        seen.add(real)
        found += own if is_new else []
        # What lies under a skill is its own material, such as a template for other skills.
        goes_on = is_new and not own and len(here.relative_to(folder).parts) < _DEEPEST
        folders[:] = sorted(name for name in folders if goes_on and name not in _NEVER_HOLD_SKILLS)
    return found

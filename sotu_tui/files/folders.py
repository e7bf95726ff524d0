"""A folder that is read as one input: a set of agent skills."""

import os
from pathlib import Path

SKILL_FILE = "skill.md"
_DEEPEST = 6
_NEVER_HOLD_SKILLS = (".git", ".venv", "node_modules", "__pycache__")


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

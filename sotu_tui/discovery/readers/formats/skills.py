"""Agent Skills: a folder of SKILL.md files, or one. An agent chooses a skill by its front matter alone."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from sotu_tui.discovery.readers.fields import find
from sotu_tui.discovery.readers.listing import Listing, merge
from sotu_tui.discovery.tool import Tool
from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_text
from sotu_tui.files.folders import SKILL_FILE, skill_files
from sotu_tui.files.source import Source
from sotu_tui.files.wording import listed

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_ENTRY = re.compile(r"^([\w-]+):[ \t]*(?:[>|][-+]?$)?(.*(?:\n[ \t].*)*)", re.MULTILINE)


def recognises(source: Source) -> bool:
    return source.folder is not None or Path(source.path or "").name.casefold() == SKILL_FILE


def read(source: Source) -> Listing:
    paths = skill_files(source.folder) if source.folder else [Path(source.path or "")]
    if not paths:
        mend = "Name a catalog file, or a folder of skills"
        raise InputError("This is a folder, and holds no SKILL.md", path=source.path, mend=mend)
    skills, left_out = [], []
    for path in paths:
        text = re.sub(r"\r\n?", "\n", read_text(path, allow_empty=True, warn=source.warnings.append))
        folder = path.absolute().parent
        if found := _FRONT_MATTER.match(text):
            # Two skills of one name are told apart by the plugin or folder that holds each.
            holder = folder.parents[folder.parent.name == "skills" and len(folder.parents) > 1]
            skills.append(Listing(holder.name, [_skill(_entries(found[1]), folder.name)]))
        else:
            left_out.append(str(path))
    if left_out and not skills:
        mend = "Start it with a name and a description between two lines of ---"
        raise InputError("The skill has no front matter", path=left_out[0], mend=mend)
    if left_out:
        source.warn(f"Skills with no front matter were left out: {listed(left_out)}.")
    return merge(skills)


def _entries(front_matter: str) -> dict[str, Any]:
    from sotu_tui.files.yaml_text import parse_yaml

    with suppress(InputError):
        if isinstance(value := parse_yaml(front_matter), dict):
            return value
    # `description: Use when: …` is not valid YAML, but agents read it, so people write it.
    return {key: " ".join(text.split()).strip("\"'") for key, text in _ENTRY.findall(front_matter)}


def _skill(entries: dict[str, Any], folder: str) -> Tool:
    texts = (find(entries, key) for key in ("description", "whentouse"))
    parts = (part for text in texts for part in (text if isinstance(text, list) else [text]) if part)
    return Tool(str(find(entries, "name") or folder).strip(), "\n".join(str(part).strip() for part in parts))

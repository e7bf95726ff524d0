"""The user's own modules that a retriever's script imports, found without running it."""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from sotu_tui.files.decoding import stamp

_MOST_FILES = 300  # each is looked at every second


def with_local_imports(scripts: Sequence[Path], folder: Path) -> list[Path]:
    """Modules are looked for beside the scripts and in `folder`, so installed libraries are left out."""
    found = list(scripts)
    roots = list(dict.fromkeys([*(script.parent for script in scripts), folder]))
    for file in found:  # it grows as we go
        for level, name in _imports(file, stamp(file)) if file.suffix == ".py" else ():
            for root in file.parents[level - 1 : level] if level else roots:
                found += [each for each in _files(root, name) if each not in found]
        if len(found) > _MOST_FILES:
            break
    return found


def _files(root: Path, name: str) -> Iterator[Path]:
    for part in name.split("."):
        root /= part
        yield from (file for file in (root.with_name(f"{part}.py"), root / "__init__.py") if file.is_file())
        if not root.is_dir():
            return


@lru_cache(maxsize=2 * _MOST_FILES)
def _imports(file: Path, version: object) -> list[tuple[int, str]]:
    """Each dotted name, with the number of dots that make it relative."""
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return []  # starting the retriever says what is wrong
    names = [(0, each.name) for node in ast.walk(tree) if isinstance(node, ast.Import) for each in node.names]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            names += [(node.level, f"{node.module or ''}.{each.name}".lstrip(".")) for each in node.names]
    return list(dict.fromkeys(names))

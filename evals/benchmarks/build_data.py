"""Builds the benchmark data from clones of its public sources. It downloads nothing."""

import argparse
import csv
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import yaml

from evals.benchmarks.sources import SOURCES, Files, Source

# What a converter raises when a source's files have moved or changed shape.
_CHANGED_SOURCE = (OSError, ValueError, LookupError, TypeError, AttributeError, csv.Error, yaml.YAMLError)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, metavar="CLONES", help="The folder that holds the clones.")
    parser.add_argument("out", type=Path, metavar="OUT", help="The data folder to fill.")
    arguments = parser.parse_args(argv)
    clones, out = arguments.clones.expanduser(), arguments.out.expanduser()
    missing: dict[str, Path] = {}
    failed = False
    for source in SOURCES:
        clone = clones / source.repository.partition("/")[2]
        if (out / source.folder).exists():
            print(f"{source.folder}: kept, as it exists. Delete it to build it again.")
        elif clone.is_dir():
            failed |= not build(source, clone, out)
        else:
            print(f"{source.folder}: skipped, as there is no clone of {source.repository}.")
            missing[source.repository] = clone
    print("real-mcp: not built, as it has no public source.")
    if missing:
        print("\nTo build what was skipped, run these and then this command again:")
    for repository, clone in missing.items():
        print(f"git clone --depth 1 https://github.com/{repository}.git {shlex.quote(str(clone))}")
    return int(failed or not any((out / source.folder).exists() for source in SOURCES))


def build(source: Source, clone: Path, out: Path) -> bool:
    try:
        files = {**source.convert(clone), "LICENSE": (clone / source.licence).read_bytes()}
    except _CHANGED_SOURCE as error:
        print(
            f"{source.folder}: failed, as {clone} is not as expected ({type(error).__name__}: {error}). "
            f"Clone it again, or update {source.convert.__name__}() in evals/benchmarks/sources.py.",
            file=sys.stderr,
        )
        return False
    try:
        write_folder(out / source.folder, files)
    except OSError as error:
        print(f"{source.folder}: failed, as {out} cannot be written ({error.strerror}).", file=sys.stderr)
        return False
    print(f"{source.folder}: wrote {', '.join(files)}.")
    return True


def write_folder(folder: Path, files: Files) -> None:
    """The folder appears whole or not at all, so a later run never keeps half of one."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staged = Path(scratch, folder.name)
        staged.mkdir()
        for name, content in files.items():
            (staged / name).write_bytes(content)
        staged.rename(folder)


if __name__ == "__main__":
    sys.exit(main())

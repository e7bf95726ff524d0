"""Where the workbench keeps a user's own files, and how it reads the ones written by hand."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from platformdirs import user_config_path, user_state_path

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.documents import check_format_version
from sotu_tui.files.toml_files import read_toml

FORMAT_VERSION = 1


def config_dir() -> Path:
    return user_config_path("sotu")


def state_dir() -> Path:
    return user_state_path("sotu")


def read_user_file(path: Path, known: Collection[str] | None = None) -> dict[str, Any]:
    data = read_toml(path)
    check_format_version(data, FORMAT_VERSION, path=path)
    data.pop("format_version", None)
    if known is not None:
        _check_names(data, known, path, "")
    return data


def table_of(data: Mapping[str, Any], name: str, known: Collection[str], path: Path) -> dict[str, Any]:
    table = data.get(name, {})
    if not isinstance(table, dict):
        raise InputError("This should be a table", path=path, field=name, mend=f"Start it with [{name}]")
    _check_names(table, known, path, f"{name}.")
    return table


def _check_names(table: Mapping[str, Any], known: Collection[str], path: Path, prefix: str) -> None:
    for name in table:
        if name not in known:
            mend = did_you_mean(name, known) or f"Use one of: {', '.join(known)}"
            raise InputError("There is no such name", path=path, field=prefix + name, mend=mend)

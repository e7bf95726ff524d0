"""What the benchmarks share: their command line, and their Markdown tables."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=_folder, metavar="DATA", help="The folder of public data sets.")
    return parser


def run(main: Callable[[Path], None], description: str | None) -> None:
    main(data_parser(description).parse_args().data)


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [columns, ["---"] * len(columns), *rows]
    print(f"### {title}\n")
    print("\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines), end="\n\n", flush=True)


def share_of(count: int, total: int) -> str:
    return f"{count / total:.1%} ({count} of {total})" if total else "none given"


def _folder(text: str) -> Path:
    if not text or not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"'{text}' is not a folder; docs/benchmarks.md says what it holds")
    return Path(text).resolve()

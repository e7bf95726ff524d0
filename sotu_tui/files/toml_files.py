"""Reading the TOML that people write by hand."""

import re
import tomllib
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_text

# By what the faulty line holds; the first that fits is given.
_MENDS = {
    r"^\s*```": "Remove the lines of ``` that came with it from Markdown",
    "[\u00a0\u202f]": "The line has a no-break space, as copied text may. Type its spaces again",
    r"\\": "Write paths with forward slashes, or in single quotes",
    "[“”‘’]": 'Use straight quotes (")',
    r"=\s*\d+,\d": "Write decimals with a point",
    "": 'Write each setting once, as name = "text", name = 1.5 or name = true',
}


def read_toml(path: Path) -> dict[str, Any]:
    """An empty file is an empty table."""
    text = re.sub(r"\r\n?", "\n", read_text(path, allow_empty=True))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", str(error), re.DOTALL)
        problem, line = (found[1], int(found[2])) if found else (str(error), None)
        faulty = text.split("\n")[line - 1] if line else ""
        mend = next(mend for pattern, mend in _MENDS.items() if re.search(pattern, faulty))
        raise InputError(f"Not valid TOML: {problem}", path=path, line=line, mend=mend) from None
    except (RecursionError, ValueError):
        raise InputError("A value is too large or nested too deeply", path=path, mend="Simplify it") from None

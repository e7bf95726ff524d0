"""Draws the README's pictures from the real workbench on a fresh copy of the demo: `make screenshot`."""

import asyncio
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tests.support.workbench import workbench

_FONTS = 'Menlo, "DejaVu Sans Mono", Consolas, monospace'

# By file: the screen, its height, and the keys that lead to the picture.
PICTURES = {
    "screenshot.svg": ("discover", 26, [*"refund the last invoice to petty cash"]),
    "screenshot-failures.svg": ("failures", 26, ["/", *"the", "escape", "]"]),
    "screenshot-labelling.svg": ("logs", 18, ["l", "!"]),
}


async def take_picture(screen: str, height: int, keys: Sequence[str]) -> str:
    async with workbench(size=(120, height), screen=screen) as user:
        await user.press(*keys)
        picture: str = user.app.export_screenshot(title="sotu", simplify=True)
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1).replace(
        "Fira Code, monospace", _FONTS
    )
    return re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.DOTALL)  # viewing it fetches nothing


def main() -> None:
    os.environ.update(COLORTERM="truecolor", TERM="xterm-256color")
    os.environ.pop("NO_COLOR", None)
    for name, steps in PICTURES.items():
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            os.environ.update({f"XDG_{kind}_HOME": home for kind in ("DATA", "CONFIG", "STATE", "CACHE")})
            os.chdir(home)
            picture = asyncio.run(take_picture(*steps))
        Path(__file__).with_name(name).write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()

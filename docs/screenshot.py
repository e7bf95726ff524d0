"""Draws the README's picture from the real workbench on a fresh copy of the demo: `make screenshot`."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from tests.support.workbench import workbench

_FONTS = 'Menlo, "DejaVu Sans Mono", Consolas, monospace'


async def take_picture() -> str:
    async with workbench(size=(120, 26)) as user:
        await user.type("refund the last invoice to petty cash")
        picture: str = user.app.export_screenshot(title="sotu", simplify=True)
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1).replace(
        "Fira Code, monospace", _FONTS
    )
    return re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.DOTALL)  # viewing it fetches nothing


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update({f"XDG_{name}_HOME": home for name in ("DATA", "CONFIG", "STATE", "CACHE")})
        os.environ.update(COLORTERM="truecolor", TERM="xterm-256color")
        os.environ.pop("NO_COLOR", None)
        os.chdir(home)
        picture = asyncio.run(take_picture())
    Path(__file__).with_suffix(".svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()

"""Drive the workbench as a user would, and read what is on its screen."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key, key_to_character

from sotu_tui.ui.app import Workbench
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources

_PATIENCE_SECONDS = 60


class User:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    @property
    def pane(self):
        return self.app.pane

    @property
    def lines(self):
        return [strip.text.rstrip() for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def footer(self):
        return self.lines[-1]

    @property
    def messages(self):
        return [message.text for message in self.app.message_bar.messages]

    async def press(self, *keys, wait=True):
        """Keys by Textual's names, or single characters. With `wait=False`, work may still be running."""
        for key in keys:
            self.send(key)
            await (self.settle() if wait else self.drain())

    async def type(self, text, wait=True):
        for character in text:
            self.send(character)
        await (self.settle() if wait else self.drain())

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def command(self, words):
        """Run an action from the palette."""
        await self.press("ctrl+p")
        await self.type(words)
        assert self.app.dialogs[-1].can_accept(), f"no command matches {words!r}"
        await self.press("enter")

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.settle()

    async def notice_files(self):
        """What the workbench does by itself every second."""
        self.app.call_later(self.app.check_files)
        await self.settle()

    def send(self, key):
        if len(key) == 1:
            self.app.post_message(events.Key(key if key.isalnum() else _character_to_key(key), key))
        else:
            self.app.post_message(events.Key(key, key_to_character(key)))

    async def drain(self, is_ready=lambda: True):
        """Until every key sent so far is handled and drawn, with `is_ready` true throughout."""
        calm = 0
        while calm < 2 and not self.app._exit:
            await self.until(is_ready)
            handled = asyncio.Event()
            self.app.call_later(handled.set)
            await self.until(handled.is_set)
            await self.until(lambda: all(dialog.is_mounted for dialog in self.app.dialogs))
            before, was_ready = self.app.screen._compositor.full_map, is_ready()
            await self.pilot.pause(0)
            is_calm = was_ready and is_ready() and self.app.screen._compositor.full_map == before
            calm = calm + 1 if is_calm else 0

    async def settle(self):
        """Until no background work is left, and what it brought is drawn."""
        await self.drain(lambda: self.app.jobs.idle)

    async def until(self, condition):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            if self.app._exception:
                raise self.app._exception
            if self.app._exit:
                return
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.001)


@asynccontextmanager
async def workbench(folder=None, *, size=(160, 48), screen=None, wait=True, **sources):
    """`async with workbench(tmp_path, screen="memory") as user`. Other keywords are those of `Sources`.

    With no folder and no file it opens a private copy of the demo.
    """
    app = Workbench(open_workspace(Sources(workspace=folder, **sources)))
    if screen:
        app.places.screen = screen
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        await (user.settle() if wait else user.drain())
        yield user


TOOLS = [
    {
        "name": "refund_invoice",
        "description": "Refund a paid invoice to the customer.",
        "aliases": ["پیش\u200cفاکتور"],
        "side_effect": "write",
        "parameters": {
            "properties": {"address": {"$ref": "#/$defs/address"}},
            "required": ["address"],
            "$defs": {
                "address": {
                    "properties": {"postcode": {"type": "string"}, "next": {"$ref": "#/$defs/address"}}
                }
            },
        },
    },
    {"name": "search_invoices", "description": "Search invoices by date.", "side_effect": "read"},
    {"name": "delete_invoice", "description": "Delete a draft.", "side_effect": "destructive"},
    {"name": "get_weather", "description": "The forecast for a city.", "is_core": True},
    {"name": "list_cats", "description": "Show pets."},
    {"name": "list_dogs", "description": "Show pets."},
]


def small_workspace(folder, settings=""):
    """Six tools, and `settings` after the `[files]` table."""
    folder.mkdir(exist_ok=True)
    (folder / "tools.json").write_text(json.dumps({"tools": TOOLS}))
    (folder / "sotu.toml").write_text(f'[files]\ncatalog = ["tools.json"]\n{settings}')
    return folder

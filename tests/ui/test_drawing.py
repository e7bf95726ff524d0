from itertools import product
from unittest import mock

import pyte
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from sotu_tui.files.visible import visible
from sotu_tui.ui.bidi import to_visual
from sotu_tui.ui.painter import Painter
from sotu_tui.ui.palette256 import nearest_of_256
from sotu_tui.ui.terminal import Terminal
from sotu_tui.ui.text import fit, line, marked, told_apart, wrap
from sotu_tui.ui.themes import load_theme

seeded = settings(derandomize=True, max_examples=120, deadline=None, database=None)
BITS = [
    "a",
    "word",
    " ",
    "  ",
    "[/b]",
    "\x1b[2J",
    "\u202e",
    "\n",
    "天气",
    "😀",
    "فاکتور",
    "\u200c",
    "۱۲",
    "(",
    "َ",
]
awkward = st.lists(st.sampled_from(BITS), max_size=14).map("".join)


@seeded
@given(awkward, st.integers(1, 30), st.sampled_from(["terminal", "app"]))
def test_any_text_fills_exactly_its_cells_and_holds_no_control(value, width, bidi):
    assert fit(value, width).cell_len == width
    drawn = Painter(load_theme("dark").roles, bidi).strip(marked(value, [(1, 3)]), width).text
    assert cell_len(drawn) == width and visible(drawn) == drawn


@seeded
@given(awkward, st.integers(6, 30))
def test_wrapping_loses_nothing_and_fits(value, width):
    lines = [part.plain.rstrip() for part in wrap(value, width)]
    assert all(cell_len(part) <= width for part in lines)
    assert "".join(lines).replace(" ", "") == visible(value).replace(" ", "")


def test_markup_is_text_and_marks_survive_sanitising():
    assert line("list[str] [/bold]").plain == "list[str] [/bold]"
    text = marked("\u202eab cd", [(4, 6)])
    assert [text.plain[span.start : span.end] for span in text.spans] == ["cd"]


@pytest.mark.parametrize("text", ["سلام دنیا", "فاکتور 12 را (pdf) کن", "open فاکتور فروش now", "שלום 5"])
def test_reordering_agrees_with_the_bidi_library(text):
    from arabic_reshaper import ArabicReshaper
    from bidi.algorithm import get_display

    assert to_visual(text)[0] == get_display(ArabicReshaper({"support_ligatures": False}).reshape(text))


def test_columns_keep_their_places_and_the_half_space_breaks_joining():
    row = "12  فاکتور فروش  name"
    visual, offsets = to_visual(row)
    assert visual.startswith("12  ") and visual.endswith("  name") and offsets[4] == 14
    assert to_visual("می\u200cرود")[0].replace("\u200c", "") != to_visual("میرود")[0]


STYLES = ["none", "bold", "red", "bold underline green on blue", "reverse", "on blue", "italic red"]
segments = st.tuples(
    st.sampled_from(["ab", "x ", "   ", " " * 14, "─", "天", "long stretch"]), st.sampled_from(STYLES)
)
frames = st.lists(st.lists(segments, max_size=8), min_size=2, max_size=4)


@seeded
@given(frames)
def test_sending_only_changes_leaves_the_terminal_as_a_full_repaint_would(rows):
    def looks(screen):
        cells = (screen.buffer[0][x] for x in range(40))
        return [
            cell.bg if cell.data == " " and not (cell.reverse or cell.underscore) else cell for cell in cells
        ]

    with mock.patch.dict("os.environ", TERM="xterm", LANG="C.UTF-8", LC_ALL="C.UTF-8"):
        terminal, patched = Terminal("standard"), pyte.Screen(41, 2)
    for row in rows:
        strip = Strip([Segment(text, Style.parse(style)) for text, style in row]).adjust_cell_length(40)
        update = [(0, 0, strip)]
        pyte.Stream(patched).feed(terminal.changes(update))
        whole = pyte.Screen(41, 2)
        pyte.Stream(whole).feed("".join(style.render(text) if style else text for text, style, _ in strip))
        assert looks(patched) == looks(whole)
        assert terminal.changes(update) == ""


def luminance(color):
    linear = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in color.normalized
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize(("name", "least"), [("dark", 4.5), ("light", 4.5), ("high-contrast", 7)])
def test_every_text_colour_meets_wcag_contrast_on_every_ground(name, least):
    painter = Painter(load_theme(name).roles, "terminal")
    for ground in ("", "band", "cursor"):
        for role in ("", "muted", "accent", "good", "warn", "bad", "info", "match"):
            style = painter.style(f"{ground} {role}")
            dark, light = sorted(luminance(color.triplet) for color in (style.color, style.bgcolor))
            assert (light + 0.05) / (dark + 0.05) >= least, (ground, role)


def test_a_dark_slate_stays_grey_in_256_colours():
    assert nearest_of_256((0x23, 0x28, 0x36)) >= 232
    assert nearest_of_256((255, 0, 0)) == 196


def test_a_long_name_keeps_the_end_that_tells_it_from_its_neighbours():
    assert fit("createCoreV1NamespacedPodEviction", 18).plain == "create…PodEviction"
    assert fit("◆ list_repository_collaborators core", 24).plain == "◆ list_r…laborators core"
    assert fit("an ordinary sentence is cut at its end", 12).plain == "an ordinary…"


def test_names_that_differ_only_in_the_middle_are_cut_elsewhere():
    names = tuple(
        f"connectCoreV1{verb}NamespacedPodProxyWithPath" for verb in ("Get", "Post", "Put", "Patch")
    )
    assert len({fit(name, 26).plain for name in names}) == 1
    shown = told_apart((*names, "list_repository_collaborators_by_role"), 26)
    assert set(shown) == set(names) and all(len(text) <= 26 for text in shown.values())
    for verb, text in zip(("Get", "Post", "Put", "Patch"), shown.values(), strict=True):
        assert text.startswith("connect") and verb in text


@pytest.mark.parametrize("width", [6, 12, 18, 24, 30, 36])
@pytest.mark.parametrize("separator", ["", "_"])
def test_no_two_names_of_a_list_are_drawn_alike(width, separator):
    parts = ["Read", "Replace"], ["StorageV2"], ["Regional", "RegionalArchived"], ["Bucket", "BucketPolicy"]
    names = tuple(map(separator.join, product(*parts, ["Status", "Tags"], ["ForAllProjectsAndUsers"])))
    shown = told_apart(names, width)
    drawn = [fit(shown.get(name, name), width).plain for name in names]
    assert len(set(drawn)) == len(names)
    assert width < 36 or "#" not in "".join(drawn)


def test_a_start_that_most_names_share_is_dropped_before_any_word_is_cut():
    ends = ["update_radiograph", "delete_insurance_claim", "get_pet"]
    names = (*(f"clinic_records_{end}" for end in ends), "billing_records_update_radiograph")
    assert told_apart(names, 26) == {
        "clinic_records_update_radiograph": "…records_update_radiograph",
        "clinic_records_delete_insurance_claim": "…delete_insurance_claim",
    }

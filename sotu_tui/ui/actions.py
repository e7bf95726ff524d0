"""Actions as data. An action `x` runs its owner's `action_x()`, when `can_x()` is absent or true."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class Action:
    name: str
    keys: str  # Textual's key names, parted by spaces; may be empty
    title: str  # for help and the palette
    footer: str = ""  # a word or two, if the footer should show it


class Key(StrEnum):
    """The keys of what several screens do. No screen gives one of them another meaning."""

    SEARCH = "slash"
    FILTER = "ctrl+f"
    CLEAR_FILTERS = "F backspace"
    NEXT = "n"
    PREVIOUS = "p"
    SCROLL_DOWN = "> shift+down"
    SCROLL_UP = "< shift+up"
    WHY_NOT = "w ctrl+t"
    RAISE_K = "plus alt+down"
    LOWER_K = "minus alt+up"
    WEIGHTS = "W alt+w"
    RANKER = "R alt+r"
    COMPARE = "v ctrl+v"
    RUN = "r f9"
    WHAT_HELPS = "L"
    SUBJECT = "M"
    OPEN_QUERY = "d alt+d"
    SAVE_GOLD = "g ctrl+g"
    FORBID = "G"
    LABEL = "l"
    USEFUL = "1 ctrl+s"
    NOT_USEFUL = "3 ctrl+x"
    CONFIRM = "c alt+c"
    COMMENT = "#"
    REVIEWER = "@"
    MODE = "m alt+m"
    MARK = "space"
    ORDER = "O"
    ADD = "a"
    EDIT = "e"
    SAVE = "S"
    ASK_A_MODEL = "Q"
    UNDO = "z ctrl+z"
    DELETE = "D"
    IMPORT = "I"
    EXPORT = "E"

    @property
    def without_letter(self) -> str:
        """For a screen where letters always type."""
        return self.split()[-1]


SCREENS = ("discover", "failures", "evaluation", "memory", "feedback", "logs")

APP_ACTIONS = (
    # Of the actions that share Esc, the most harmless comes first.
    Action("dismiss", "escape", "Dismiss the message"),
    Action("restore", "escape", "Bring back the other panels", "restore"),
    Action("cancel", "escape ctrl+c", "Cancel the running work", "cancel"),
    Action("leave_box", "escape", "Leave the text box, so that letters work as keys", "to list"),
    Action("stop_loading", "ctrl+c", "Stop loading", "stop"),
    Action("discover", "f2", "Go to Discover"),
    Action("failures", "f3", "Go to Failures"),
    Action("evaluation", "f4", "Go to Evaluation"),
    Action("memory", "f5", "Go to Memory"),
    Action("feedback", "f6", "Go to Feedback"),
    Action("logs", "f8", "Go to Logs"),
    Action("next_panel", "tab", "Next panel", "panel"),
    Action("previous_panel", "shift+tab", "Previous panel"),
    Action("maximise", "f7", "Maximise the panel, or restore it"),
    Action("copy", "ctrl+y", "Copy the panel"),
    Action("save", "", "Save the panel to a file…"),
    Action("open", "ctrl+o", "Open a file or workspace…"),
    Action("catalog_diff", "", "Show how the catalog has changed…"),
    Action("rename_tool", "", "Follow a renamed tool in gold and edits…"),
    Action("theme", "", "Choose a theme…"),
    Action("bidi", "f12", "Fix reversed Persian or other right-to-left text (bidi)…"),
    Action("messages", "", "Show earlier messages"),
    Action("redraw", "ctrl+l", "Draw the screen again"),
    Action("palette", "ctrl+p colon", "List the commands", "commands"),
    Action("help", "f1 question_mark", "Help: explain what is selected, and list the keys", "help"),
    Action("quit", "ctrl+q ctrl+c", "Quit", "quit"),
)

LIST_ACTIONS = (
    Action("up", "up k", "Up"),
    Action("down", "down j", "Down", "move"),
    Action("previous_page", "pageup", "Up a page"),
    Action("next_page", "pagedown", "Down a page"),
    Action("first", "home", "To the top"),
    Action("last", "end", "To the bottom"),
    Action("choose", "enter", "Choose the selected row"),
)

INPUT_ACTIONS = (
    Action("submit", "enter", "Submit"),
    Action("history", "ctrl+r", "Recall an earlier query…"),
    Action("left", "left", "Back a character"),
    Action("right", "right", "Forward a character"),
    Action("word_left", "ctrl+left alt+left", "Back a word"),
    Action("word_right", "ctrl+right alt+right", "Forward a word"),
    Action("start", "home ctrl+a", "To the start"),
    Action("end", "end ctrl+e", "To the end"),
    Action("delete_left", "backspace", "Delete the character before"),
    Action("delete_right", "delete ctrl+d", "Delete the character after"),
    Action("delete_word", "ctrl+w ctrl+backspace alt+backspace", "Delete the word before"),
    Action("delete_to_start", "ctrl+u", "Delete to the start"),
    Action("delete_to_end", "ctrl+k", "Delete to the end"),
)

DIALOG_ACTIONS = (
    Action("accept", "enter", "Accept", "accept"),
    Action("yes", "y", "Answer yes", "yes"),
    Action("no", "n", "Answer no", "no"),
    Action("complete", "tab", "Complete the path", "complete"),
    Action("close", "escape ctrl+c", "Close the dialog", "close"),
    Action("quit", "ctrl+q", "Quit"),
)

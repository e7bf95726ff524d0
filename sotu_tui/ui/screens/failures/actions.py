"""The keys of the Failures screen."""

from sotu_tui.ui.actions import Action

ACTIONS = (
    Action("next", "n", "Next case", "next"),
    Action("previous", "p", "Previous case", "prev"),
    Action("next_group", "] right", "Next group"),
    Action("previous_group", "[ left", "Previous group"),
    Action("discover", "d ctrl+g", "Take the query to Discover, or to Memory", "discover"),
    Action("preview", "enter", "Preview the selected fix"),
    Action("undo", "z ctrl+z", "Undo the last accepted fix"),
    Action("alias", "a", "Try an alias of your own…"),
    Action("example", "x", "Try an example of your own…"),
    Action("weight", "w", "Try another weight…"),
    Action("tune", "T", "Tune: search examples and weights for all failures…"),
    Action("mark", "m", "Mark the case…", "mark"),
    Action("mark_fixed", "f", "Mark it fixed"),
    Action("mark_wont_fix", "i", "Mark it won't fix"),
    Action("mark_bad_label", "b", "Mark it bad label"),
    Action("mark_open", "o", "Mark it open"),
    Action("note", "t", "Write a note on the case…"),
    Action("relabel", "l", "Correct the case's label in the gold file…"),
    Action("export", "e", "Export the filtered failures…"),
    Action("search", "/ ctrl+f", "Filter by text", "filter"),
    Action("leave_search", "escape", "Back to the cases", "cases"),
    Action("cause", "c", "Filter by cause…", "cause"),
    Action("slice", "s", "Filter by slice…", "slice"),
    Action("status", "u", "Filter by status…", "status"),
    Action("clear", "backspace", "Clear the filters"),
    Action("group", "g", "Group by cause, expected tool, confused pair or nothing", "group"),
    Action("rerun", "r f9", "Evaluate again", "rerun"),
    Action("subject", "M", "Switch between the failures of tools and of memory"),
)

"""The keys of the Logs screen. In the queue, letters search for a tool, so its keys are digits and signs."""

from sotu_tui.ui.actions import Action, Key

SHOWN_CANDIDATES = 9

ACTIONS = (
    Action("open_row", "enter", "Open the selected finding or tool", "open"),
    Action("label_turn", "enter", "Label the selected turn", "label this"),
    Action("label", Key.LABEL, "Label the waiting turns, or those of the open finding", "label"),
    Action("accept", "enter", "Accept the selected or marked tools, and go on", "accept"),
    *(
        Action(f"pick_{number}", str(number), f"Pick candidate {number}, and go on")
        for number in range(1, SHOWN_CANDIDATES + 1)
    ),
    Action("no_match", "0", "No tool is right: save it as no-match, and go on", "no tool"),
    Action("skip", "right", "Skip the turn, and go on", "skip"),
    Action("step_back", "left", "In the queue, undo your last label and show its turn again", "undo"),
    Action("undo", Key.UNDO.without_letter, "Undo your last label, in gold too"),
    Action("several", "+", "Mark several tools with their numbers", "several"),
    Action("mark", Key.MARK, "Mark the selected tool"),
    Action("needs_all", "&", "Switch between needing all of the marked tools and any one", "all/any"),
    Action("accept_called", "*", "Accept every tool that was called, and go on", "as called"),
    Action("erase", "backspace", "Delete the last typed letter"),
    Action("back", "escape", "Clear what you typed or marked, or go back", "back"),
    Action("order", "!", "Order the turns at random, or with likely mistakes first"),
    Action("name_reviewer", Key.REVIEWER, "Set the reviewer's name…"),
    Action("read_on", f"{Key.SCROLL_DOWN} pagedown", "Scroll the turn down"),
    Action("read_back", f"{Key.SCROLL_UP} pageup", "Scroll the turn up"),
    Action("discover", Key.OPEN_QUERY.without_letter, "Take the query to Discover"),
    Action("evaluate", Key.RUN.without_letter, "Evaluate the gold queries", "evaluate"),
    Action("import_logs", Key.IMPORT, "Import a log, or a list of queries…", "import"),
    Action("import_searches", "", "Import a log, with the agent's own searches as turns…"),
    Action("export_logs", Key.EXPORT, "Export the turns as gold, a saved run or a catalog…", "export"),
    Action("draft", Key.ASK_A_MODEL, "Have a model draft queries for tools that no gold covers…", "draft"),
    Action("purge", Key.DELETE, "Delete every stored turn…", "delete all"),
)

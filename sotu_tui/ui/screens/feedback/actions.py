"""The keys of the Feedback screen."""

from sotu_tui.ui.actions import Action

ACTIONS = (
    Action("useful", "1", "Rate it useful, and go on", "useful"),
    Action("partial", "2", "Rate it partly useful, and go on", "partial"),
    Action("not_useful", "3", "Rate it not useful, and go on", "not"),
    Action("confirm", "c enter", "Confirm the label, and go on", "confirm"),
    Action("undo", "z ctrl+z", "Undo your last step", "undo"),
    Action("run_benchmark", "r", "Run the task benchmark", "run"),
    Action("show_queue", "q escape", "Show the queue", "queue"),
    Action("promote", "g", "Save the evidence label as a gold case", "gold"),
    Action("comment", "m", "Comment…", "comment"),
    Action("choose_filter", "/", "Filter by status, rating, task or provider…", "filter"),
    Action("show_summary", "s", "Show the summary", "summary"),
    Action("show_benchmark", "b", "Show the task benchmark, scenarios A to D", "benchmark"),
    Action("delete", "d", "Delete the label, and go on", "delete"),
    Action("accepted", "a", "Decision: accepted", "accepted"),
    Action("edited", "e", "Decision: edited", "edited"),
    Action("rejected", "r", "Decision: rejected", "rejected"),
    Action("ignored", "i", "Decision: ignored"),
    Action("flag", "f", "Flag an unsupported claim, or clear the flag"),
    Action("revert", "Z", "Take back this label's last change, or restore it"),
    Action("next", "n", "Next, without labelling"),
    Action("previous", "p", "Previous"),
    Action("read_on", "space shift+down", "Scroll the case down"),
    Action("read_back", "shift+up", "Scroll the case up"),
    Action("sort_again", "R", "Sort the queue again"),
    Action("clear_filter", "", "Clear the filter"),
    Action("open_query", "o", "Open the evidence label's query in Memory"),
    Action("import_labels", "I", "Import labels…"),
    Action("export_labels", "E", "Export the labels…"),
)

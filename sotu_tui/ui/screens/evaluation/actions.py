"""The keys of the Evaluation screen."""

from sotu_tui.ui.actions import Action, Key

ACTIONS = (
    Action("run", Key.RUN, "Evaluate now", "evaluate"),
    Action("focus_k", "enter", "Evaluate again, listing the failures at this K", "use this K"),
    Action("open_slice", "enter", "Open this slice's failures", "failures"),
    Action("open_query", f"enter {Key.OPEN_QUERY}", "Open this query", "open query"),
    Action("use_threshold", "enter", "Calibrate, with this threshold…", "use threshold"),
    Action("baseline", Key.COMPARE, "Choose the report to compare with…", "baseline"),
    Action("threshold", "%", "Calibrate, with a threshold of your own…", "own threshold"),
    Action("typo", "5", "Run the typo experiment", "typos"),
    Action("inject_typos", "6", "Misspell some gold queries, and run the typo experiment", "add typos"),
    Action("adaptive", "7", "Run the adaptive-K experiment", "adaptive K"),
    Action("axis", "|", "Chart recall against tokens, or against K", "axis"),
    Action("next_view", "right", "Next view", "next view"),
    Action("ranker", Key.RANKER, "Evaluate with another ranker…", "ranker"),
    Action("levers", Key.WHAT_HELPS, "List what would help most…", "what helps"),
    Action("subject", Key.SUBJECT, "Switch between tools and memory", "tools/memory"),
    Action("previous_view", "left", "Previous view"),
    Action("sweep_view", "1", "Show the K sweep and the slices"),
    Action("compare_view", "2", "Show the comparison with a baseline"),
    Action("confidence_view", "3", "Show how far confidence can be trusted"),
    Action("experiments_view", "4", "Show the experiments"),
)

from sotu_tui.ui.actions import Action, Key

ACTIONS = (
    Action("edit", Key.SEARCH, "Go to the query", "query"),
    Action("why_not", Key.WHY_NOT, "Why not… follow any tool's rank", "why not"),
    Action("save_gold", Key.SAVE_GOLD, "Save the query as a gold case…", "save as gold"),
    Action("mode", Key.MODE, "Change the mode", "mode"),
    Action("k", "K alt+k", "Set K…", "set K"),
    Action("compare", Key.COMPARE, "Compare with another ranker…", "compare"),
    Action("next_turn", "t ctrl+n", "Make the query an earlier turn, and type a follow-up", "follow up"),
    Action("ranker", Key.RANKER, "Choose the ranker…", "ranker"),
    Action("hybrid", "h f10", "Try matching by meaning too (hybrid)…", "try hybrid"),
    Action("budget", "$", "Set a token budget…"),
    Action("more", Key.RAISE_K, "Raise K by one"),
    Action("fewer", Key.LOWER_K, "Lower K by one"),
    Action("stop_comparing", "V", "Stop comparing"),
    Action("start_over", Key.UNDO, "Forget earlier turns and followed tools", "forget"),
    Action("schema", "J", "Show the tool's JSON schema"),
)

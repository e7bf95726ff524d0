from sotu_tui.ui.actions import Action

ACTIONS = (
    Action("edit", "slash", "Go to the query", "query"),
    Action("why_not", "w ctrl+t", "Why not… follow any tool's rank", "why not"),
    Action("save_gold", "g ctrl+g", "Save the query as a gold case…", "save as gold"),
    Action("mode", "m ctrl+x", "Change the mode", "mode"),
    Action("k", "K f8", "Set K…", "set K"),
    Action("compare", "c ctrl+f", "Compare with another ranker…", "compare"),
    Action("next_turn", "t ctrl+n", "Make the query an earlier turn, and type a follow-up", "follow up"),
    Action("ranker", "r f9", "Choose the ranker…", "ranker"),
    Action("hybrid", "h f10", "Try matching by meaning too (hybrid)…", "try hybrid"),
    Action("budget", "b", "Set a token budget…"),
    Action("more", "plus shift+down", "Raise K by one"),
    Action("fewer", "minus shift+up", "Lower K by one"),
    Action("stop_comparing", "C", "Stop comparing"),
    Action("start_over", "z ctrl+z", "Forget earlier turns and followed tools", "forget"),
    Action("schema", "s", "Show the tool's JSON schema"),
)

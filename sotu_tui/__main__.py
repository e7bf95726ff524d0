from sotu_tui.cli.main import main

main()

from fc_lsp.cli.main import main

main()

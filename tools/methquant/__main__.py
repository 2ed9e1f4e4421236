from methquant.cli.main import main

main()

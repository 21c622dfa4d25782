from dhbench.cli.main import main

main()

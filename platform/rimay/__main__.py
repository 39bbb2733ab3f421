from rimay.cli import main

main()

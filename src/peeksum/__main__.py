from peeksum.cli import main

main()

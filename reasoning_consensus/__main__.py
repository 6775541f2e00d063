from reasoning_consensus.cli import main

main()

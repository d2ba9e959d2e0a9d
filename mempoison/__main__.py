from mempoison.cli import main

main()

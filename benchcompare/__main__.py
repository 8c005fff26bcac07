from benchcompare.cli import main

main()

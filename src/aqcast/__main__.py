from aqcast.cli import main

main()

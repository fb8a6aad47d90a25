"""`python -m tunekin`."""

from tunekin.cli import main

main()

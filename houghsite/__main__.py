"""`python -m houghsite` is the console script."""

from houghsite.cli import main

main()

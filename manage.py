#!/usr/bin/env python3
"""Run a houghsite command from a checkout."""

from houghsite.cli import main

if __name__ == "__main__":
    main()

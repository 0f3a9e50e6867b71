"""Makes `python -m skillyard` run the command line."""

from skillyard.cli.main import run

run()

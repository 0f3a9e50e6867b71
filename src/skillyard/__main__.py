from skillyard.cli.main import run

run()

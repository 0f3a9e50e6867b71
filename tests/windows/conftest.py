import os

# These need Windows' own Python. `make test-windows` runs them.
collect_ignore_glob = [] if os.name == "nt" else ["test_*.py"]

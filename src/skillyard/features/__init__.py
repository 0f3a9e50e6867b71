"""One module or folder for each job. Each takes a `Workspace` and returns records."""

"""One module a command: `configure` declares its options and `run` answers it."""

"""One module for each command.

Its docstring is the command's help, `configure` declares its options, and `run` answers it.
"""

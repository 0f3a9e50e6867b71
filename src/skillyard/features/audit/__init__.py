"""Reviews someone else's skill, command or plugin, offline and without running it.

`contents` picks the readers for a file or a command line. The reader for each language works out
what the code would run, send, write or delete, and `effects` decides which of that is a finding.
A `Collector` gathers the findings and the inventory.
"""

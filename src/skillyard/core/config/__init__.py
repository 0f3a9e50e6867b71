"""Reading a host's configuration files."""

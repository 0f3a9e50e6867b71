"""`sync`: gives each host in use what the user wrote for any other."""

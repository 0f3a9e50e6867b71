"""Custom commands: listing them, and filling one in."""

"""Skills for agents built in Python."""

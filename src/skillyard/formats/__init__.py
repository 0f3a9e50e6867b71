"""Text formats, read as the hosts read them."""

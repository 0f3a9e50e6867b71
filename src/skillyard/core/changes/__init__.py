"""Every write is a change: planned, previewed for each host, then applied all at once."""

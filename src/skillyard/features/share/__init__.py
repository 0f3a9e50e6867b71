"""Installing, pinning and mirroring skills and whole set-ups."""

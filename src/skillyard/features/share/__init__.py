"""Installing, pinning, mirroring and publishing skills and whole set-ups."""

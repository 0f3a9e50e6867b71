"""A checkout's files as git knows them: at a revision, or as they would be committed now."""

"""Finding the skills that fit a task."""

"""From folders on disk to the skills that a host registers."""

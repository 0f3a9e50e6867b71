"""What every request carries, what is never used, and what could be saved."""

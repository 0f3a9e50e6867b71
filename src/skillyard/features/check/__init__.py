"""Linting a set-up: what a host drops or misreads, and what departs from good practice."""

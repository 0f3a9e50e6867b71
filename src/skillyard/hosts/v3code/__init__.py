"""V3Code, as its documentation describes it."""

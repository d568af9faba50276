"""A student's own check of a saved file."""

"""Finds and loads the course and assignment that were asked for."""

"""Finds work that is alike. It gives the instructor evidence, and never changes a mark."""

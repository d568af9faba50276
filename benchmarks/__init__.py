"""Measurements of the kit's accuracy and speed. docs/accuracy.md and docs/performance.md give the results."""

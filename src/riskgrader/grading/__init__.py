"""The steps of `grader.py` that come after marking."""

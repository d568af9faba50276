"""Reads a submission, runs it in another process and returns plain data. It holds no expected value."""

"""A course, and one of its assignments with the instructor's settings applied."""

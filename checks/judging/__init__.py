"""How this course's answers are recognised and compared. Handouts include it, so it holds no solution."""

"""Returns.csv: reading it as people save it, and the returns that it holds."""

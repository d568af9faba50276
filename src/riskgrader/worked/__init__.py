"""A lecturer's worked solution, made into exercises by running it."""

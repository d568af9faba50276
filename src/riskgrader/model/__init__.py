"""What every stage shares: the tasks, the data and the results."""

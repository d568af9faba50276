"""What the checks of both weeks share."""

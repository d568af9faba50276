"""`riskgrader verify`."""

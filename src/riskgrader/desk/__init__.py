"""`riskgrader review`: a local web app for marking, on a class's records."""

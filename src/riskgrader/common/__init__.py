"""The errors that people are shown, and safe handling of files."""

"""The recipes and mistakes that several of this week's tasks use."""

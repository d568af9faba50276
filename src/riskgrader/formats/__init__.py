"""How people write CSV files and dates, for every reader of them."""

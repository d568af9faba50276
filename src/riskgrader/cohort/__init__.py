"""A class: its download, the pool that grades it, its stored results and its typed marks."""

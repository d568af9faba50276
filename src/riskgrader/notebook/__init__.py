"""`check` and `hint`, in a running notebook or console."""

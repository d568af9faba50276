"""The words of a submission: which task each part is about, and the written answers."""

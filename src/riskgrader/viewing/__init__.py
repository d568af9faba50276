"""Students' files made into pages: for a marker at the desk, and for an examiner's sample."""

"""Results as people and other programs read them. Students' text stays text in every one."""

"""The side of the runner that shares a process with students' code. Nothing here is trusted by the grader."""

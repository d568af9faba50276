"""How answers are judged, whatever they are about: comparing, diagnosing, replaying and generating input."""

"""Times aqcast and its rivals. docs/speed.md holds the results and the method."""

"""The facts of the two papers."""

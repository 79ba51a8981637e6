"""The lessons and their exercises."""

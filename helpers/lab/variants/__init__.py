"""Copies of a schema that differ in a chosen way, and what each would send."""

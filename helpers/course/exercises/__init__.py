"""Checked exercises. Exercise "03a" is `check_03a` in schema_lessons.py, and its words are in messages/ex03.toml."""

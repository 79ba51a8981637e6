"""Checked exercises. Exercise "03a" is `check_a` in lesson03.py, and its words are in messages/ex03.toml."""

"""Lesson 06's lab, as a widget."""

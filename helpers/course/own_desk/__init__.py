"""Lesson 14: opening a copy of examples/own_desk in a notebook, and trying it out there and alone."""

"""Widgets and displays. Each widget has a plain function behind it and a static form."""

"""Measuring: inquiries, trials, statistics, and the experiments built on them."""

"""The experiment core: cases and arms, one runner, one row, one report. Start at experiment.py."""

"""A conversation with the desk: the yes, the answer to "which order?", and follow-ups."""

"""`tune`: a search for better descriptions, on top of the designs that `compare` runs."""

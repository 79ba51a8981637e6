"""The lessons' sources, and the notebooks that are made from them."""

"""Running, storing and counting trials, whatever they ask."""

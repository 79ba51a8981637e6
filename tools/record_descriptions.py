"""Another spelling of `python -m tools.record descriptions`."""

from .record import main

if __name__ == "__main__":
    main(["descriptions"])

"""Another spelling of `python -m tools.record evidence`."""

from .record import main

if __name__ == "__main__":
    main(["evidence"])

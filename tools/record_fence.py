"""`python -m tools.record_fence FOLDER` is `python -m tools.record tokens fence --into FOLDER`."""

import sys

from .record import main

if __name__ == "__main__":
    main(["tokens", "fence", *(f"--into={folder}" for folder in sys.argv[1:2])])

"""`haru record`: run every notebook on a live model, and keep the replies for a class."""

from pathlib import Path


def run(folder: Path, *, yes: bool = False) -> int:
    # Late: every rehearsal's kernel imports `ledger`, and the notebook tools take seconds to load.
    from . import command

    return command.run(folder, yes=yes)

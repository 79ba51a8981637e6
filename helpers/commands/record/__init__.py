"""`haru record`: run every notebook on a live model, and keep the replies for a class."""

from pathlib import Path


def run(folder: Path, *, yes: bool = False) -> int:
    # Imported here: every rehearsal's kernel imports this package, and the notebook tools load slowly.
    from . import command

    return command.run(folder, yes=yes)

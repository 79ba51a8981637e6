"""The `haru` command. `python run.py` passes its words on to this."""

import argparse
import io
import sys
from importlib import import_module
from pathlib import Path

from .base.errors import CourseError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="haru", description="A plan is structured output too: a Jupyter course."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    start = commands.add_parser(
        "start",
        help="lay out the notebooks and open them",
        epilog="Other options, such as --no-browser and --port=8899, go to JupyterLab.",
        allow_abbrev=False,
    )
    start.add_argument(
        "folder", nargs="?", type=Path, metavar="DIR", help="files already there are never replaced"
    )
    start.add_argument("--lang", choices=["en", "ko"], help="the edition to open")
    start.add_argument("--copy-only", action="store_true", help="stop before opening JupyterLab")

    commands.add_parser("doctor", help="check the installation, the settings and the engine")

    record = commands.add_parser("record", help="record every lesson's replies for a class")
    record.add_argument("folder", type=Path, metavar="DIR")
    record.add_argument("-y", "--yes", action="store_true", help="do not ask after showing the cost")

    commands.add_parser("progress", help="show which exercises you have passed")

    reset = commands.add_parser("reset", help="start a notebook or the shop afresh, keeping the old one")
    reset.add_argument("what", metavar="NN|shop", help="a lesson's number, or shop")
    reset.add_argument("--lang", choices=["en", "ko"], help="the edition of the notebook")
    return parser


def main(words: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", line_buffering=True)
    parser = _parser()
    parsed, extra = parser.parse_known_args(words)
    options = vars(parsed)
    command = options.pop("command")
    if command == "start":
        options["jupyter_options"] = extra
    elif extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    try:
        # Imported late: the doctor has to run when the packages that the others need are broken.
        return int(import_module(f"helpers.commands.{command}").run(**options))
    except CourseError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())

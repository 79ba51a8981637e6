"""The `haru` command. `python run.py` passes its words on to this."""

import argparse
import io
import re
import sys
from importlib import import_module
from pathlib import Path

from .base.errors import CourseError
from .base.messages import in_edition, language, say
from .base.settings import setting
from .commands.start import load_last_start

# JupyterLab's options that take a value. Written with a space, the value would be taken for DIR.
_TAKES_A_VALUE = re.compile(
    r"--(port|port-retries|ip|browser|config|log-level|(notebook|app)-dir|\w+\.[\w.]+)"
)


def _parser() -> argparse.ArgumentParser:
    try:  # Help is in both languages, unless one was chosen: nobody has picked an edition yet.
        shown = [language()] if setting("HARU_LANG") else ["en", "ko"]
    except CourseError:  # an unreadable .env is for the doctor to report
        shown = ["en", "ko"]

    def words(key: str) -> str:
        return " / ".join(say(f"cli.{key}", in_language=name) for name in shown)

    parser = argparse.ArgumentParser(prog="haru", description=words("about"), epilog=words("more"))
    commands = parser.add_subparsers(dest="command", required=True)

    start = commands.add_parser("start", help=words("start"), epilog=words("start_more"), allow_abbrev=False)
    start.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=words("start_folder"))
    start.add_argument("--lang", choices=["en", "ko"], help=words("lang"))
    start.add_argument("--copy-only", action="store_true", help=words("copy_only"))

    model = commands.add_parser("model", help=words("model"), epilog=words("model_more"), allow_abbrev=False)
    where = model.add_mutually_exclusive_group()
    where.add_argument("--gemini", dest="use_gemini", action="store_true", help=words("model_gemini"))
    where.add_argument("--url", action="append", help=words("model_url"))
    model.add_argument("--model", metavar="NAME", help=words("model_name"))
    model.add_argument("--ask-key", action="store_true", help=words("model_key"))

    commands.add_parser("doctor", help=words("doctor"))

    record = commands.add_parser("record", help=words("record"))
    record.add_argument("folder", type=Path, metavar="DIR")
    record.add_argument("-y", "--yes", action="store_true", help=words("yes"))

    score = commands.add_parser("eval", help=words("eval"), epilog=words("eval_more"))
    score.add_argument("schema", metavar="FILE.py:NAME", help=words("eval_schema"))
    score.add_argument("file", metavar="ROWS")
    score.add_argument(
        "--min", dest="least", type=float, default=0.0, metavar="SHARE", help=words("eval_min")
    )
    score.add_argument("--label", action="append", metavar="[FIELD=]COLUMN")
    score.add_argument("--column")
    score.add_argument("--field")
    score.add_argument("--record", type=Path, metavar="DIR", help=words("eval_record"))
    score.add_argument("--recordings", type=Path, metavar="DIR", help=words("eval_recordings"))
    score.add_argument("--report", type=Path, metavar="FILE", help=words("eval_report"))

    commands.add_parser("progress", help=words("progress"))

    room = commands.add_parser("room", help=words("room"))
    room.add_argument("file", type=Path, metavar="FILE")
    room.add_argument("--out", type=Path, default=Path(), metavar="DIR", help=words("room_out"))
    room.add_argument("--lang", choices=["en", "ko"], help=words("lang"))

    reset = commands.add_parser("reset", help=words("reset"))
    reset.add_argument("what", metavar="NN|shop", help=words("what"))
    reset.add_argument("--lang", choices=["en", "ko"], help=words("lang"))
    reset.add_argument("--folder", type=Path, metavar="DIR", help=words("reset_folder"))
    return parser


def _joined(words: list[str]) -> list[str]:
    joined: list[str] = []
    for word in words:
        if joined and _TAKES_A_VALUE.fullmatch(joined[-1]) and not word.startswith("--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def main(words: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", line_buffering=True)
    parser = _parser()
    parsed, extra = parser.parse_known_args(_joined(sys.argv[1:] if words is None else words))
    options = vars(parsed)
    command = options.pop("command")
    if command == "start":
        options["jupyter_options"] = extra
    elif extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    try:
        # Imported late: the doctor has to run when the packages that the others need are broken.
        module = import_module(f"helpers.commands.{command}")
        with in_edition(load_last_start()[1]):
            return int(module.run(**options))
    except CourseError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())

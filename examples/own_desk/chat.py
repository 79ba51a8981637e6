"""Talk to the desk in a terminal, as this user: python chat.py M001"""

import io
import sys
from contextlib import suppress
from pathlib import Path

import domain
from pattern import Conversation, connect
from pattern.model import ModelError


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows may have no Hangul
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        chat = Conversation(domain, sys.argv[1], connect(), log=Path(__file__).with_name("turns.jsonl"))
    except (ModelError, ValueError) as error:
        sys.exit(str(error))
    print(*domain.HELP, "(Ctrl+C)", sep="\n")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            print(chat.send(input("> ")))


if __name__ == "__main__":
    main()

"""python run.py site DIR [--address URL]"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from . import HOMES, LANGUAGES, WORDS, BuildFailed, reading, running, slides, tool, write

MARK = "haru-site.txt"  # says that a folder holds an earlier build, which may be replaced


def build(folder: Path, address: str = "") -> None:
    if folder.exists() and not (folder / MARK).is_file() and (folder.is_file() or _visible(folder)):
        raise BuildFailed(WORDS["errors"]["occupied"].format(path=folder))
    tool("npm")  # before anything slow
    address = slides.checked_address(address)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        site = scratch / "site"
        for language in LANGUAGES:
            reading.build(language, scratch / language, site / HOMES[language])
        slides.build(scratch / "slides", site, address)
        running.build(scratch / "lite", site / "run")
        write(site / ".nojekyll", "")  # or GitHub Pages drops the files whose names begin with _
        write(folder / MARK, "Built by `python run.py site`, which replaces the pages here when run again.\n")
        for new in site.iterdir():  # anything else there, such as CNAME or .git, stays
            if (folder / new.name).is_dir():
                shutil.rmtree(folder / new.name)
            shutil.move(new, folder / new.name)


def _visible(folder: Path) -> bool:
    return any(not path.name.startswith(".") for path in folder.iterdir())


def main() -> int:
    parser = argparse.ArgumentParser(prog="python run.py site", description=WORDS["about"])
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--address", default="", metavar="URL", help=WORDS["address"])
    options = parser.parse_args()
    folder = options.folder.expanduser().resolve()
    try:
        build(folder, options.address)
    except BuildFailed as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(WORDS["errors"]["cannot_write"].format(detail=error), file=sys.stderr)
        return 1
    print(WORDS["built"].format(path=folder))
    return 0


if __name__ == "__main__":
    sys.exit(main())

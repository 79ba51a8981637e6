"""Reading a lesson's one source, lessons/NN_name.md. docs/adding-a-lesson.md describes the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ...base.paths import COURSE

_PROSE = re.compile(r"<!-- ([a-z0-9-]+) -->")
_CODE = re.compile(r"```python ([a-z0-9-]+)((?: [a-z-]+)*)")
TAGS = {"varies": "nbval-ignore-output", "raises": "raises-exception"}


@dataclass
class Cell:
    id: str
    is_code: bool
    flags: list[str] = field(default_factory=list)
    # Prose has "en" and "ko". Code has "code", and an exercise has "solution" too.
    versions: dict[str, str] = field(default_factory=dict)


def lessons(prefixes: list[str] | None = None) -> list[Path]:
    found = sorted((COURSE / "lessons").glob("[0-9][0-9]_*.md"))
    return [path for path in found if not prefixes or path.name.startswith(tuple(prefixes))]


def read(path: Path) -> list[Cell]:
    cells: list[Cell] = []
    version = ""  # which text of the last cell the next line belongs to
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        where = f"{path.name}:{number}"
        in_code = version in ("code", "solution")
        prose, code = _PROSE.fullmatch(line), _CODE.fullmatch(line)
        if in_code and line == "```":
            version = ""
        elif in_code or not (prose or code):
            if version:
                cells[-1].versions[version] = cells[-1].versions.get(version, "") + line + "\n"
            elif line.strip():
                raise ValueError(f"{where}: prose must follow a <!-- cell-id --> line")
        elif prose and prose[1] == "ko":
            if version != "en":
                raise ValueError(f"{where}: <!-- ko --> must follow its English")
            version = "ko"
        elif code and code[2] == " solution":
            if not cells or cells[-1].id != code[1]:
                raise ValueError(f"{where}: a solution must follow the starter with the same id")
            version = "solution"
        elif marker := prose or code:
            flags = code[2].split() if code else []
            if any(cell.id == marker[1] for cell in cells) or set(flags) - TAGS.keys():
                raise ValueError(f"{where}: the id is taken, or a flag is not one of {list(TAGS)}")
            cells.append(Cell(marker[1], bool(code), flags))
            version = "code" if code else "en"
    for cell in cells:
        cell.versions = {name: text.strip("\n") for name, text in cell.versions.items()}
        if not cell.is_code and not cell.versions.get("ko"):
            raise ValueError(f"{path.name}: cell {cell.id} has no Korean")
    return cells

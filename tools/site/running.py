"""The notebooks to run: JupyterLite, with every file that it needs beside it."""

import hashlib
import json
import shutil
import sys
from pathlib import Path
from typing import Any

from . import (
    HERE,
    LANGUAGES,
    ROOT,
    STARTER,
    WORDS,
    call,
    notebooks,
    published,
    python,
    starter_files,
    write,
    zip_starter,
)
from .outputs import read_notebook
from .reading import sources

_KERNEL = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
# Over plain HTTP a kernel cannot see the notebook's folder, which elsewhere decides the language.
_IN_KOREAN = 'import os; os.environ["HARU_LANG"] = "ko"  # 브라우저판의 안내를 한국어로\n\n'


def build(scratch: Path, site: Path) -> None:
    files = scratch / "files"
    for language in LANGUAGES:
        for path in notebooks(language):
            write(files / path, json.dumps(for_the_browser(path, language), ensure_ascii=False, indent=1))
        for source in sources(language).values():
            if source.startswith("docs/"):
                write(files / source, published(Path(source)))
    for path in starter_files():
        write(files / path, published(path))
    zip_starter(files / f"{STARTER}.zip")
    for picture in (ROOT / "docs" / "pictures").iterdir():  # JupyterLite cannot show an SVG that is not ASCII
        svg = picture.read_text(encoding="utf-8").encode("ascii", "xmlcharrefreplace").decode()
        write(files / "docs" / "pictures" / picture.name, svg)
    for name in ("jupyter-lite.json", "overrides.json"):
        shutil.copy(HERE / name, scratch)
    options = ["--apps", "lab", "--no-sourcemaps", "--no-unused-shared-packages", "--output-dir", str(site)]
    call(sys.executable, "-m", "jupyterlite_core", "build", *options, folder=scratch)
    page = site / "lab" / "index.html"
    code = "".join((HERE / name).read_text(encoding="utf-8") for name in ("notebooks.js", "page.js"))
    style = (HERE / "page.css").read_text(encoding="utf-8")
    html, words = page.read_text(encoding="utf-8"), json.dumps(WORDS["page"])
    mark = hashlib.sha256(f"{html}{style}{words}{code}".encode()).hexdigest()[:12]
    script = f'<style>{style}</style><script>{{const BUILD = "{mark}", WORDS = {words};\n{code}}}</script>'
    write(page, html.replace("</body>", f"{script}</body>"))
    python.build(scratch / "python", site / "python")


def for_the_browser(path: Path, language: str) -> dict[str, Any]:
    notebook = read_notebook(path)
    notebook["metadata"] = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    for output in (output for cell in notebook["cells"] for output in cell.get("outputs", [])):
        if "text" in output:  # JupyterLite would join the lines with commas
            output["text"] = "".join(output["text"])
    if language == "ko":
        first = next(cell for cell in notebook["cells"] if cell["cell_type"] == "code")
        first["source"] = _IN_KOREAN + "".join(first["source"])
    for note in WORDS["notes"]:
        if path.name[:2] in note["lessons"]:
            top = "../" * (len(path.parts) - 1)
            text = "> " + note[language].replace("](docs/", f"]({top}docs/")
            notebook["cells"].insert(
                0, {"cell_type": "markdown", "id": "browser", "metadata": {}, "source": text}
            )
    # A learner's saved copy keeps this, so the page can tell that the site now has another.
    text = json.dumps(["".join(cell["source"]) for cell in notebook["cells"]])
    notebook["metadata"]["haru_edition"] = hashlib.sha256(text.encode()).hexdigest()[:12]
    return notebook

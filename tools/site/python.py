"""The browser's Python: Pyodide's runtime, and one archive of the packages and the course."""

import gzip
import json
import shutil
import sys
import sysconfig
from pathlib import Path

from . import HERE, ROOT, STARTER_FILES, call, npm_package, tool, write

# These go together, and with jupyterlite-pyodide-kernel in requirements-site.txt.
PYODIDE, PYTHON, PLATFORM = "314.0.8", "3.14", "pyemscripten_2026_0_wasm32"
PYODIDE_SHA256 = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
_KERNEL_WHEELS = "share/jupyter/labextensions/@jupyterlite/pyodide-kernel-extension/static/pypi"
_UNUSED = (
    "bin",
    "share",
    "google/genai/tests",
    "jedi/third_party/django-stubs",
    "jedi/third_party/typeshed/stubs",
)
_CODE = ("helpers/**/*.py", "helpers/__init__.pyi", "helpers/base/messages/*.toml")
_DATA = (
    "lessons/*.md",
    *(f"examples/own_desk/{names}" for names in STARTER_FILES),
    "data/answers/*.toml",
    "data/examples/*.csv",
    "data/recordings/*/replies.jsonl.gz",
    "data/shop/**/*.csv",
    "data/shop/**/*.md",
    "data/shop/english.toml",
    "data/practice_cues.toml",
    *(f"data/{name}" for name in ("inquiries.csv", "practice.weights", "sums.csv")),
)


def build(scratch: Path, site: Path) -> None:
    site.mkdir()
    runtime, packages = (
        npm_package("pyodide", PYODIDE, PYODIDE_SHA256, scratch),
        _packages(scratch / "packages"),
    )
    call(tool("node"), HERE / "precompile.mjs", runtime, packages, site.resolve())
    (site / "packages.bin").write_bytes(_archive(packages))
    for name in ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"):
        # A browser refuses a module unless the server knows its type, and many do not know .mjs.
        shutil.copy(runtime / name, site / name.replace(".mjs", ".js"))
    # With no packages listed, an import never sends the kernel looking for one.
    lock = json.loads((runtime / "pyodide-lock.json").read_bytes()) | {"packages": {}}
    write(site / "pyodide-lock.json", json.dumps(lock))
    for name in ("course.js", "saved-work.js"):
        shutil.copy(HERE / name, site)
    shutil.copytree(HERE / "licences", site / "licences")


def _archive(folder: Path) -> bytes:
    """A line of JSON with each file's size, then the files, all gzipped.

    The browser unpacks this itself while Python starts. Python would take seconds over a zip file.
    """
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in paths}
    return gzip.compress(b"".join([json.dumps(sizes).encode(), b"\n", *map(Path.read_bytes, paths)]), mtime=0)


def _packages(folder: Path) -> Path:
    wheels = Path(sysconfig.get_path("data"), _KERNEL_WHEELS)
    kernel = [wheel for wheel in sorted(wheels.glob("*.whl")) if "widgetsnbextension-3" not in wheel.name]
    fit = ["--platform", PLATFORM, "--python-version", PYTHON, "--only-binary=:all:"]
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--ignore-requires-python"]
    call(*pip, *fit, "--target", folder, "-r", HERE / "requirements-browser.txt", *kernel)
    for name in _UNUSED:
        shutil.rmtree(folder / name, ignore_errors=True)
    for path in folder.glob("*.dist-info/direct_url.json"):  # it holds a path on this computer
        path.unlink()
    for patterns, place in (
        (_CODE, folder),
        (_DATA, folder / "helpers" / "_course"),
    ):  # as in the course's wheel
        for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
            copy = place / path.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
    return folder

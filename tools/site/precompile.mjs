// node precompile.mjs RUNTIME PACKAGES SITE: compiles the modules that every lesson imports, with the browser's own Python.
// Compiling is most of the wait for a first cell. Doing the other modules too would add more to the download than it saves.
import { pathToFileURL } from "node:url";

const [runtime, packages, site] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${runtime}/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/packages", packages);
pyodide.mountNodeFS("/site", site);
pyodide.runPython(`
import py_compile, sys, zipfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, "/packages")
import IPython.core.application, IPython.core.completer, IPython.core.interactiveshell, IPython.core.magics, micropip
import comm, piplite, pyodide_kernel
from helpers import answer_inquiry, check, connect, desk, make_plan, quiz, show

answer_inquiry("운동화 있어요?", connect("demo"))
used = {getattr(module, "__file__", None) or "" for module in [*sys.modules.values()]}
options = {"doraise": True, "invalidation_mode": py_compile.PycInvalidationMode.UNCHECKED_HASH}
for file in used:
    if file.startswith("/packages/") and file.endswith(".py"):
        py_compile.compile(file, **options)

# The standard library is a zip file of sources. There, a compiled module lies beside its source.
library = next(path for path in sys.path if path.endswith(".zip"))
with zipfile.ZipFile(library) as old, zipfile.ZipFile("/site/python_stdlib.zip", "w", zipfile.ZIP_DEFLATED) as new:
    for name in old.namelist():
        new.writestr(name, old.read(name))
        if f"{library}/{name}" in used:
            Path("/module.py").write_bytes(old.read(name))
            new.write(py_compile.compile("/module.py", "/module.pyc", f"{library}/{name}", **options), name + "c")
`);

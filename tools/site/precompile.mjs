// node precompile.mjs RUNTIME PACKAGES: compiles the modules that every lesson imports, with the browser's own Python.
// That is two fifths of the wait for a first cell. Compiling the rest too would add more to the download than it saves.
import { pathToFileURL } from "node:url";

const [runtime, packages] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${runtime}/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/packages", packages);
pyodide.runPython(`
import py_compile, sys

sys.dont_write_bytecode = True
sys.path.insert(0, "/packages")
import IPython.core.application, IPython.core.completer, IPython.core.interactiveshell, IPython.core.magics, micropip
from helpers import answer_inquiry, check, connect, desk, make_plan, show

make_plan("운동화 있어요?", connect("demo"))
for module in list(sys.modules.values()):
    file = getattr(module, "__file__", None) or ""
    if file.startswith("/packages/") and file.endswith(".py"):
        py_compile.compile(file, doraise=True, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
`);

// JupyterLite's kernel loads this in place of Pyodide, and gets Pyodide with the course installed.
import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide as load } from "./pyodide.js";
import { keep } from "./saved-work.js";

const HOME = "/home/haru";

async function download(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response.arrayBuffer();
}

export async function loadPyodide(options) {
  // jupyter-lite.json names the kernel's packages only so that it does not fetch them: they are in the archive.
  const [pyodide, packages] = await Promise.all([
    load({ ...options, packages: [], createPyodideModule, env: { HARU_HOME: HOME } }),
    download("packages.zip"),
  ]);
  const extractDir = pyodide.runPython("__import__('site').getsitepackages()[0]");
  pyodide.unpackArchive(packages, "zip", { extractDir });
  await keep(pyodide.FS, HOME, `haru ${new URL(".", import.meta.url).pathname}`);
  return pyodide;
}

// JupyterLite's kernel loads this in place of Pyodide, and gets Pyodide with the course installed.
import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide as load } from "./pyodide.js";
import { keep } from "./saved-work.js";

const HOME = "/home/haru";
// page.js is at the other end. It holds the key, and shows a notice while Python waits for a model.
const channel = new BroadcastChannel(`haru ${new URL("..", import.meta.url).pathname}`);
globalThis.haruWaiting = (waiting) => channel.postMessage({ waiting });

async function download(name) {
  const response = await fetch(new URL(name, import.meta.url), { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return new Uint8Array(await new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

// The format is that of _archive in python.py.
function unpack(FS, archive, folder) {
  let at = archive.indexOf(10) + 1;
  const made = new Set();
  for (const [name, size] of Object.entries(JSON.parse(new TextDecoder().decode(archive.subarray(0, at))))) {
    const parent = `${folder}/${name}`.replace(/\/[^/]*$/, "");
    if (!made.has(parent)) FS.mkdirTree(parent);
    made.add(parent);
    FS.writeFile(`${folder}/${name}`, archive.subarray(at, (at += size)), { canOwn: true });
  }
}

export async function loadPyodide(options) {
  let key = "";
  let give = () => {};
  channel.onmessage = ({ data }) => {
    if ("key" in data) give((key = data.key));
  };
  channel.postMessage({ askKey: true });

  // jupyter-lite.json names the kernel's packages only so that it does not fetch them: they are in the archive.
  const [pyodide, packages] = await Promise.all([
    load({ ...options, packages: [], createPyodideModule, env: { HARU_HOME: HOME } }),
    download("packages.bin"),
  ]);
  unpack(pyodide.FS, packages, pyodide.runPython("__import__('site').getsitepackages()[0]"));
  pyodide.runPython("__import__('importlib').invalidate_caches()");
  await keep(pyodide.FS, HOME, `haru ${new URL(".", import.meta.url).pathname}`);
  give = pyodide.runPython("lambda key: __import__('os').environ.update(GEMINI_API_KEY=key)");
  if (key) give(key);
  return pyodide;
}

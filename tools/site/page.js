// What the course adds to JupyterLite's page: the key form, notices, and mends for whichever notebook is in front.
// The build puts BUILD, WORDS and notebooks.js before this. Other tabs, and every kernel (course.js), are on the channel.
const channel = new BroadcastChannel(`haru ${new URL("..", location.href).pathname}`);
// JupyterLab has no current widget until one gets the focus, which none does while another window has it.
const front = () => (window.jupyterapp?.shell.currentWidget ?? panels().find((panel) => panel.isVisible))?.context;
const addressedPath = () => new URLSearchParams(location.search).get("path");
const element = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);

function say(name, values = {}) {
  const korean = /(^|\/)ko\/|\.ko\.md$/.test(addressedPath());
  return WORDS[name][korean ? "ko" : "en"].replace(/{(\w+)}/g, (_, field) => values[field]);
}

// Notices. Each has a name, so that a new one takes the place of the last of its kind.
const notices = element("div", { id: "haru-notices", role: "status" });
const dismiss = (name) => notices.querySelector(`.${name}`)?.remove();

function notice(name, text, actions = {}, ...more) {
  dismiss(name);
  const box = element("div", { className: name });
  const buttons = Object.entries({ ...actions, close: () => box.remove() });
  box.append(element("p", { textContent: text }), ...more);
  for (const [label, action] of buttons) {
    // The second half of a double click would press whichever button has come under the pointer.
    const onclick = (event) => void (event.detail < 2 && action());
    box.append(element("button", { textContent: say(label), onclick }));
  }
  notices.append(box);
}

// It goes when a cell is next run.
function askToRunAgain(reason) {
  dismiss("key");
  notice("run-again", say(reason));
}

function kernels() {
  const sessions = panels().map((panel) => panel.sessionContext);
  return sessions.filter((session) => session?.session?.kernel);
}

// The key is in this variable and in the kernels' memory. Even sessionStorage is written to disk, to restore tabs.
let key = "";
const keyButton = element("button", { id: "haru-key", onclick: askForKey });

function setKey(value) {
  if (key && !value) {
    kernels().forEach((session) => session.restartKernel()); // an earlier connect() still holds the key
    askToRunAgain("key_forgotten");
  }
  key = value;
}

function shareKey(value) {
  channel.postMessage({ key: value });
  setKey(value);
}

function askForKey() {
  if (!isSecureContext) return notice("key", say("key_unsafe"));
  // Not type="password", which a browser offers to save.
  const input = element("input", { autocomplete: "off", spellcheck: false, ariaLabel: say("key") });
  function use() {
    const typed = input.value.trim();
    if (!/^[!-~]{12,}$/.test(typed)) return (input.previousSibling.textContent = say("key_bad"));
    shareKey(typed);
    askToRunAgain("key_used");
  }
  input.onkeydown = (event) => void (event.key === "Enter" && use());
  notice("key", say("key_about"), { key_use: use, ...(key && { key_forget: () => shareKey("") }) }, input);
  input.focus();
}

// Python cannot be interrupted here, so the way out of a long wait is a restart.
let wait = null; // since when, and Python's own line if it is counting down
let waitShown = false;

function showWait() {
  const busy = kernels().filter((session) => session.session.kernel.status === "busy");
  if (!busy.length) wait = null;
  const seconds = wait ? Math.floor((Date.now() - wait.since) / 1000) : 0;
  if (!wait?.line && seconds < 4) {
    waitShown = false;
    return dismiss("waiting");
  }
  function stop() {
    wait = null;
    busy.forEach((session) => session.restartKernel());
    askToRunAgain("stopped");
  }
  if (!waitShown) notice("waiting", "", { stop });
  waitShown = true;
  notices.querySelector(".waiting p")?.replaceChildren(wait.line || say("waiting", { seconds }));
}

channel.onmessage = ({ data }) => {
  if (data.askKey && key) channel.postMessage({ key });
  if ("key" in data) setKey(data.key);
  if ("waiting" in data) wait = data.waiting ? { since: Date.now(), line: data.waiting === true ? "" : data.waiting } : null;
  const open = panels().map((panel) => panel.context?.path);
  if (data.opened && open.includes(data.opened)) channel.postMessage({ alsoOpen: data.opened });
  if (open.includes(data.opened ?? data.alsoOpen ?? "")) notice("tabs", say("two_tabs"));
};

// The file list would fill a phone, and JupyterLite opens it after the notebook. Keep it shut until the next touch.
let hideFileList = false;
addEventListener("pointerdown", () => (hideFileList = false), true);

const seen = new WeakSet();
let last;

function onFront(context) {
  // A reload returns to it. JupyterLite's own way, a saved workspace, is turned off: it reopens every earlier
  // lesson, and each would start a Python of its own.
  history.replaceState(history.state, "", `?${new URLSearchParams({ path: context.path })}`);
  hideFileList = innerWidth < 700;
  offerNewLesson().catch(console.warn);
  if (seen.has(context)) return;
  seen.add(context);
  channel.postMessage({ opened: context.path });
  protectEdits(context);
  context.sessionContext.iopubMessage.connect((_, { header }) => {
    if (header.msg_type === "execute_input") dismiss("run-again");
  });
}

// JupyterLab spares its server while a tab is hidden, so a lesson opened in the background would find no kernel.
// Here there is no server to spare.
Object.defineProperties(document, { hidden: { value: false }, visibilityState: { value: "visible" } });

// JupyterLite starts Python after it has drawn the notebook. Started here, Python loads meanwhile on another core,
// and the notebook finds the session by its path. Without the service worker, a kernel would not see the files.
const starting = setInterval(async () => {
  const services = window.jupyterapp?.serviceManager;
  if (!services?.kernelspecs.specs?.kernelspecs.python) return;
  clearInterval(starting);
  await navigator.serviceWorker?.ready;
  const path = addressedPath();
  if (path?.endsWith(".ipynb") && !front())
    services.sessions.startNew(
      { path, name: fileName(path), type: "notebook", kernel: { name: "python" } },
      // Only one connection to a kernel gets the widgets' messages, and it must be the notebook's.
      { kernelConnectionOptions: { handleComms: false } },
    );
}, 20);

// A browser may show a copy of this page that it cached before the site was rebuilt. A reload asks the server.
async function reloadIfOld() {
  if (performance.getEntriesByType("navigation")[0]?.type === "reload") return;
  const response = await fetch(location.href, { cache: "no-cache" });
  if (response.ok && !(await response.text()).includes(BUILD) && !front()) location.reload();
}

reloadIfOld().catch(console.warn);
document.body.append(keyButton, notices);
channel.postMessage({ askKey: true });
setInterval(() => {
  keyButton.textContent = say(key ? "key_set" : "key");
  showWait();
  if (window.jupyterapp && !seen.has(files())) {
    seen.add(files());
    protectFiles(files());
  }
  const context = front();
  if (context && (context !== last || addressedPath() !== context.path)) onFront(context);
  if (!context) dismiss("changed");
  if (hideFileList) window.jupyterapp.shell.collapseLeft();
  last = context;
}, 200);

// Two mends to JupyterLite's page, for whichever notebook is in front.
const queued = new WeakSet();

setInterval(() => {
  const context = window.jupyterapp?.shell.currentWidget?.context;
  if (!context) return;

  // A reload returns to it. JupyterLite's own way, a saved workspace, is turned off: it reopens every earlier
  // lesson, and each would start a Python of its own.
  if (new URLSearchParams(location.search).get("path") !== context.path) {
    history.replaceState(history.state, "", `?${new URLSearchParams({ path: context.path })}`);
  }

  // One save at a time. Ctrl+S during an autosave would otherwise be told that the file has changed on disk.
  if (!queued.has(context)) {
    queued.add(context);
    const save = context.save.bind(context);
    let last = Promise.resolve();
    context.save = () => (last = last.then(save, save));
  }
}, 200);

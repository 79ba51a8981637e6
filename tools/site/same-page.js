// A reload returns to the notebook in front. JupyterLite's own way, a saved workspace, is turned off:
// it reopens every earlier lesson, and each would start a Python of its own.
setInterval(() => {
  const path = window.jupyterapp?.shell.currentWidget?.context?.path;
  if (path && new URLSearchParams(location.search).get("path") !== path) {
    history.replaceState(history.state, "", `?${new URLSearchParams({ path })}`);
  }
}, 500);

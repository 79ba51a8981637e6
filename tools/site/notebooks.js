// Keeps a learner's notebooks from being lost. The build puts this before page.js, whose notices it uses.
//
// A version is copied before anything takes its place, and no copy is ever written over. So a page may close
// between any two steps, and tabs need no lock, which a page that came over plain HTTP could not have.
const files = () => window.jupyterapp.serviceManager.contents;
const panels = () => [...(window.jupyterapp?.shell.widgets("main") ?? [])];
const fileName = (path) => path.split("/").pop();
const notebookFile = (content) => ({ type: "notebook", format: "json", content });
const editionOf = (notebook) => notebook?.metadata?.haru_edition;

async function stored(path, options = { content: true, format: "json" }) {
  if (!path.endsWith(".ipynb")) return null;
  try {
    return await files().get(path, options);
  } catch (error) {
    if (error.response?.status === 404) return null;
    throw error;
  }
}

async function keepCopy(path, notebook) {
  const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const unique = Math.random().toString(36).slice(2, 8);
  const copy = path.replace(/\.ipynb$/, `-mine-${stamp}-${unique}.ipynb`);
  await files().save(copy, notebookFile(notebook));
  const kept = { id: `kept-${unique}`, notebook: fileName(path), name: fileName(copy) };
  notice(kept.id, say("copied", kept));
  return kept;
}

async function keepStored(path, next) {
  const notebook = (await stored(path))?.content;
  if (notebook && JSON.stringify(notebook.cells) !== JSON.stringify(next?.cells)) await keepCopy(path, notebook);
}

// One job at a time. Ctrl+S during an autosave would otherwise be told that the file has changed on disk.
const lastJobs = new WeakMap();
const writing = new Set();

function inTurn(context, job) {
  function run() {
    writing.add(context);
    return job().finally(() => writing.delete(context));
  }
  const done = (lastJobs.get(context) ?? Promise.resolve()).then(run, run);
  lastJobs.set(context, done);
  return done;
}

// JupyterLite's Overwrite, Rename and Revert to Checkpoint would each drop what is stored, maybe another tab's work.
function protectFiles(contents) {
  const { save, rename, restoreCheckpoint } = Object.getPrototypeOf(contents);
  contents.save = async (path, options) => {
    const now = await stored(path, { content: false });
    const behind = (context) => context.path === path && context.contentsModel?.last_modified !== now.last_modified;
    if (now && [...writing].some(behind)) await keepStored(path, options?.content);
    return save.call(contents, path, options);
  };
  contents.rename = async (path, target) => {
    if (path === target) return contents.get(path, { content: false }); // it would be deleted
    await keepStored(target);
    return rename.call(contents, path, target);
  };
  contents.restoreCheckpoint = async (path, checkpoint) => {
    await keepStored(path);
    return restoreCheckpoint.call(contents, path, checkpoint);
  };
}

// What was typed after the copy was made would be in neither notebook.
async function withoutTyping(context, job) {
  const views = panels().filter((panel) => panel.context === context);
  views.forEach((panel) => (panel.node.inert = true));
  try {
    return await job();
  } finally {
    views.forEach((panel) => (panel.node.inert = false));
  }
}

const reload = (context) => Object.getPrototypeOf(context).revert.call(context);

function protectEdits(context) {
  const save = context.save.bind(context);
  context.save = () => inTurn(context, save);
  // Not in turn: a save that has met another tab's waits for this.
  context.revert = () =>
    withoutTyping(context, async () => {
      if (context.model.dirty && context.path.endsWith(".ipynb")) await keepCopy(context.path, context.model.toJSON());
      await reload(context);
      offerNewLesson().catch(console.warn);
    });
}

// A lesson that the learner has saved hides the site's own copy, however old it is.
async function newLesson(context) {
  const response = await fetch(`../files/${context.path}`, { cache: "no-cache" });
  if (response.status === 404) return null; // the learner's own notebook
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const lesson = await response.json();
  return context.isDisposed || editionOf(lesson) === context.model.getMetadata("haru_edition") ? null : lesson;
}

async function takeNewLesson(context) {
  const lesson = await newLesson(context);
  if (!lesson) return; // an earlier press took it
  const path = context.path;
  const kept = await keepCopy(path, context.model.toJSON());
  // Another tab may have taken it, and worked on it since.
  if (editionOf((await stored(path))?.content) !== editionOf(lesson)) await files().save(path, notebookFile(lesson));
  await reload(context);
  notice(kept.id, say("kept", kept));
}

// For the notebook in front.
async function offerNewLesson() {
  dismiss("changed");
  const context = front();
  if (!context?.path.endsWith(".ipynb")) return;
  await context.ready;
  if (!(await newLesson(context)) || context !== front()) return;

  async function take() {
    dismiss("changed");
    try {
      await inTurn(context, () => withoutTyping(context, () => takeNewLesson(context)));
    } catch (error) {
      if (context === front()) notice("changed", say("not_taken", { detail: error.message }), { take });
    }
  }
  notice("changed", say("changed"), { take });
}

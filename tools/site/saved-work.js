// Keeps progress, tickets and trials in IndexedDB: the same SQLite files as on a computer, keyed [name, time].
//
// JupyterLite's own drive needs HTTPS, which a classroom laptop lacks. Emscripten's IDBFS writes back a whole
// folder, so one notebook would undo what another had saved. Here the newer copy of each file wins.
// A timer fires only while Python is idle, so a file is never copied in the middle of a transaction.

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export async function keep(FS, folder, name) {
  FS.mkdirTree(folder);
  const opening = indexedDB.open(name, 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  const db = await result(opening);
  const path = (file) => `${folder}/${file}`;
  const changed = (file) => (FS.analyzePath(path(file)).exists ? +FS.stat(path(file)).mtime : 0);

  async function exchange() {
    const store = db.transaction("files", "readwrite").objectStore("files");
    const stored = new Map(await result(store.getAllKeys()));
    for (const [file, time] of stored) {
      if (time <= changed(file)) continue;
      const bytes = await result(store.get([file, time]));
      if (time <= changed(file)) continue; // a cell ran meanwhile
      FS.writeFile(path(file), bytes);
      FS.utime(path(file), time, time);
    }
    for (const file of FS.readdir(folder).filter((file) => file.endsWith(".sqlite3"))) {
      if (changed(file) <= (stored.get(file) ?? 0)) continue;
      if (stored.has(file)) store.delete([file, stored.get(file)]);
      store.put(FS.readFile(path(file)), [file, changed(file)]);
    }
  }

  await exchange();
  setInterval(exchange, 200);
}

"""Looks at the snapshot of a site that is served at `/`, and at the Pythons that start from it."""

from support import agent_source

REPORT = "'from a snapshot: %s, %s' % ('qlab.worker.warming' in sys.modules, random.random())"
IN_PAGE = f"async () => (await qlabGlue.loadPyodide()).runPython(`import random, sys; {REPORT}`)"
IN_WORKER = agent_source(f"print({REPORT})", "import random, sys")
IS_TRUSTED = "'qlab:/ snapshot' in localStorage"
# Cuts the stored memory short, and gives the number of stored snapshots.
DAMAGE = """() => new Promise((resolve) => {
  indexedDB.open("qlab:/ snapshot").onsuccess = ({ target: { result: db } }) => {
    const transaction = db.transaction("kept", "readwrite"), store = transaction.objectStore("kept");
    const all = store.getAll();
    all.onsuccess = () => all.result.forEach((kept) => {
      kept.memory.blocks = new Blob(["cut short"]);
      store.put(kept, "latest");
    });
    transaction.oncomplete = () => resolve(all.result.length);
  };
})"""

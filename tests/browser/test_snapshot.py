from browser.visitor import Visitor
from support import agent_source

MARK = "localStorage.getItem('qlab:/course/lab/ snapshot')"
IN_PAGE = """async () => (await qlabGlue.loadPyodide()).runPython(`
import random, sys
f"{'qlab.worker.warming' in sys.modules} {random.random()}"`)"""
IN_WORKER = agent_source(
    "print('qlab.worker.warming' in sys.modules, random.random())", "import random, sys"
)
# Cuts the stored memory short, and gives the number of stored snapshots.
DAMAGE = """() => new Promise((resolve) => {
  indexedDB.open("qlab:/course/lab/ snapshot").onsuccess = ({ target: { result: db } }) => {
    const transaction = db.transaction("kept", "readwrite"), store = transaction.objectStore("kept");
    const all = store.getAll();
    all.onsuccess = () => all.result.forEach((kept) => {
      kept.memory.blocks = new Blob(["cut short"]);
      store.put(kept, "latest");
    });
    transaction.oncomplete = () => resolve(all.result.length);
  };
})"""


def test_a_later_visit_starts_from_the_snapshot_unless_it_is_damaged(profile, site):
    lab = Visitor(profile().new_page()).open(site)
    page = lab.page
    lab.apply(IN_WORKER)
    page.evaluate("qlabGlue.makeSnapshot()")
    assert page.evaluate(MARK)

    page.reload()
    lab.ready().run("/step")
    in_page, in_worker = page.evaluate(IN_PAGE), page.locator(".printed").last.text_content()
    assert in_page.split()[0] == in_worker.split()[0] == "True"
    assert in_page != in_worker

    assert page.evaluate(DAMAGE) == 1
    page.reload()
    assert lab.ready().status["steps"] == 1
    assert (page.evaluate(IN_PAGE).split()[0], page.evaluate(MARK)) == ("False", None)

    page.evaluate("qlabGlue.storage.clear()")
    assert page.evaluate(DAMAGE) == 0
    assert lab.errors == []

// Keeps the snapshot: the memory of a Python that has imported the lab and run no user's code, and
// the unpacked files that it started from. They are Blobs, which lie outside the tab's memory.
import { openDB } from "idb";
import { NAME } from "./link.js";

const KEY = `${NAME} snapshot`;
const READ_SECONDS = 1; // blocked storage sometimes never answers
// What Pyodide sets up depends on the browser's features, so an updated browser needs a new one too.
const release = `${document.getElementById("assets").dataset.release} ${navigator.userAgent}`;
let [kept, isStored, isRefused] = [null, false, false];

// It has a database of its own, so that writing it never delays autosave.
async function inStore(action) {
  const db = await openDB(KEY, 1, { upgrade: (created) => created.createObjectStore("kept") });
  return action(db).finally(() => db.close());
}

// A stored snapshot is used only while this mark is set. The mark is taken away during start-up,
// so after a start that fails in any way, even by hanging, the next one does without the snapshot.
function setMark(isSet) {
  try {
    const wasSet = localStorage.getItem(KEY) === release;
    isSet ? localStorage.setItem(KEY, release) : localStorage.removeItem(KEY);
    return wasSet;
  } catch {
    return false; // storage is blocked
  }
}

async function load() {
  if (!setMark(false)) return;
  const late = new Promise((resolve) => setTimeout(resolve, READ_SECONDS * 1000));
  const found = await Promise.race([inStore((db) => db.get("kept", "latest")), late]);
  if (found?.release === release) [kept, isStored] = [found, true];
}
const loaded = load().catch(() => {});

export const current = () => loaded.then(() => kept);

export const isWanted = () => !kept && !isRefused;

export const trust = () => isStored && setMark(true);

// Every later Python of this visit starts in the ordinary way.
export function refuse() {
  [kept, isStored, isRefused] = [null, false, true];
  setMark(false);
}

// Where it cannot be stored, it still serves this visit.
export async function keep(memory, files) {
  if (isRefused) return;
  kept = { release, memory, files };
  await inStore((db) => db.put("kept", kept, "latest")).then(() => (isStored = !isRefused), () => {});
  trust();
}

export function erase() {
  refuse();
  return inStore((db) => db.clear("kept")).catch(() => {});
}

// IndexedDB for autosave.
import { openDB } from "idb";
import { demoLink, NAME, placeInTab } from "./link.js";
import * as snapshot from "./snapshot.js";

export { demoLink, downloads, leaveDemo } from "./link.js";

const OPEN_SECONDS = 4; // blocked storage sometimes never answers
const piecesOf = (id) => IDBKeyRange.bound([id], [id, []]);
let db;

const opened = new Promise((resolve, reject) => {
  const upgrade = (created) => ["labs", "pieces"].forEach((name) => created.createObjectStore(name));
  openDB(NAME, 1, { upgrade }).then((found) => resolve((db = found)), reject);
  setTimeout(reject, OPEN_SECONDS * 1000, new Error("Storage did not answer."));
});
opened.catch(() => {});

export const labs = async () => (await opened).getAll("labs");

export async function pieces(id) {
  const store = (await opened).transaction("pieces").store;
  const [keys, texts] = await Promise.all([store.getAllKeys(piecesOf(id)), store.getAll(piecesOf(id))]);
  return keys.map(([, key], i) => [key, texts[i]]);
}

// Everything is queued before the first await, so a save survives the tab closing just after.
// Resolves to the number of pieces now stored.
export async function save(id, lab, put, drop) {
  const transaction = db.transaction(["labs", "pieces"], "readwrite");
  const store = transaction.objectStore("pieces");
  const requests = [
    transaction.objectStore("labs").put(lab, id),
    ...put.map(([key, bytes]) => store.put(new TextDecoder().decode(bytes), [id, key])),
    ...drop.map((key) => store.delete([id, key])),
  ];
  const count = store.count(piecesOf(id));
  transaction.commit();
  const [stored] = await Promise.all([count, transaction.done, ...requests]);
  saves.postMessage(null);
  return stored;
}

// Homework is the same in every tab, so each is told when another saves.
const saves = new BroadcastChannel(`${NAME} saves`);
export const onSaved = (listener) => (saves.onmessage = () => listener());

// Starting afresh is for a shared computer, so the lab's other tabs start afresh too.
const tabs = new BroadcastChannel(NAME);
tabs.onmessage = () => {
  db?.close();
  location.reload();
};

// A tab whose slot has been deleted must be told, or it would still say "Saved".
const removals = new BroadcastChannel(`${NAME} removals`);
export const onRemoved = (listener) => (removals.onmessage = ({ data }) => listener(String(data)));

export async function remove(id) {
  const transaction = db.transaction(["labs", "pieces"], "readwrite");
  transaction.objectStore("labs").delete(id);
  transaction.objectStore("pieces").delete(piecesOf(id));
  await transaction.done;
  removals.postMessage(id);
}

// A plain-HTTP address has no navigator.storage.
export const persist = () => void navigator.storage?.persist?.().catch(() => {});

export function isInAnotherSite() {
  try {
    return top.location.origin !== location.origin;
  } catch {
    return true;
  }
}

export async function clear() {
  await Promise.all([db.clear("labs"), db.clear("pieces"), snapshot.erase()]);
  tabs.postMessage("erased");
}

// A tab remembers the slot of each demo apart from the slot of the visitor's own lab.
const place = placeInTab();
const memory = () => (demoLink() ? `${NAME} ${place} ${demoLink()}` : NAME);

export const recall = () => sessionStorage.getItem(memory()) ?? "";

export const remember = (text) => sessionStorage.setItem(memory(), text);

// A frame is not told that the page around it was reloaded. So a demo leaves a mark as it closes.
// A duplicated tab has no mark, and so it does not write to the slot of the tab that is still open.
function takeMark() {
  try {
    const mark = `closed ${memory()}`;
    const isMarked = mark in sessionStorage;
    sessionStorage.removeItem(mark);
    addEventListener("pagehide", ({ persisted }) => persisted || !recall() || sessionStorage.setItem(mark, ""));
    return isMarked;
  } catch {
    return false; // storage is blocked
  }
}

export const wasReloaded = demoLink() ? takeMark() : performance.getEntriesByType("navigation")[0]?.type === "reload";

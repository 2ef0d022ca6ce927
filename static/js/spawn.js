// Starts a sandboxed worker. Made from a data: URL, it has no origin and so no storage.
import { packed, pythonFiles, text, unpack, unpacked } from "./assets.js";
import * as snapshot from "./snapshot.js";

// Pyodide avoids a crash on iOS (WebKit bug 293113), and knows an iPad by its maxTouchPoints, which
// a worker lacks. BroadcastChannel is removed because before Chrome 149 it reaches the page's own
// channels, and Worker because a new worker would have it again.
const STUB = `let interpreter;
onmessage = async ({ data, ports: [port] }) => {
  if (!port) return (interpreter = data);
  onmessage = null;
  navigator.maxTouchPoints = data.maxTouchPoints;
  for (const name of ["BroadcastChannel", "Worker", "SharedWorker"]) delete self[name];
  try {
    const provided = {};
    new Function("provided", data.code)(provided);
    await provided.serve({ ...data.files, interpreter }, port, data);
  } catch (error) {
    port.postMessage(JSON.stringify({ crashed: String(error) }));
  }
}`;
const MAX_A_SECOND = 500; // messages that answer none of ours
const MANY_WORKERS = 6; // a visit that starts more, as marking does, gains from a snapshot at once
const MAX_LENGTH = 100e6;
const { maxTouchPoints } = navigator;
const isWebKit = navigator.vendor === "Apple Computer, Inc."; // also every browser on iOS
let [making, spawned] = [null, 0];

const newWorker = () => new Worker(`data:text/javascript,${encodeURIComponent(STUB)}`, { type: "module" });

async function startPython(worker, role, port) {
  const [code, wasm, { interpreter, core, app, memory }] = await Promise.all([text("python"), packed("wasm"), pythonFiles()]);
  const files = { wasm, core: await core, app: await app, memory: memory && { ...memory, blocks: await memory.blocks } };
  // This has a message of its own, because a browser may refuse to send it or to deliver it.
  // The worker then compiles its own copy.
  await interpreter.then((compiled) => worker.postMessage(compiled)).catch(() => {});
  worker.postMessage({ code, files, role, maxTouchPoints, isWebKit }, memory ? [port, files.memory.blocks] : [port]);
}

function toBlob(bytes) {
  const blob = new Blob([bytes]);
  bytes.transfer?.(0); // this frees them now, because an idle page collects its garbage late
  return blob;
}

// The snapshot comes from a worker of its own, which is sent nothing of the user's.
async function takeSnapshot() {
  const [worker, { port1: port, port2 }] = [newWorker(), new MessageChannel()];
  try {
    const answer = new Promise((resolve) => (port.onmessage = worker.onerror = resolve));
    await startPython(worker, "warming", port2);
    const { memory } = (await answer).data;
    const files = { wasm: toBlob(await unpack("wasm")) };
    for (const name of ["core", "app"]) files[name] = new Blob([await unpacked(name)]);
    await snapshot.keep({ ...memory, blocks: toBlob(memory.blocks) }, files);
  } finally {
    port.close();
    worker.terminate();
  }
}

// It is tried once in a visit. The lab works without one.
export async function makeSnapshot() {
  if (snapshot.isWanted()) making ??= takeSnapshot().catch(() => {});
  await making;
}

// The role is "lab" or "jobs": a module of qlab.worker.
export function spawn(role) {
  if (++spawned > MANY_WORKERS) makeSnapshot();
  const worker = newWorker();
  const { port1: port, port2 } = new MessageChannel();
  const { port1: clock, port2: ticks } = new MessageChannel();
  const [unheard, provided] = [[], new Set()];
  let listener = (message) => unheard.push(message);
  let [count, since, downloads, alive, isUp] = [0, 0, 0, true, false];

  function kill() {
    alive = false;
    worker.onmessage = worker.onerror = port.onmessage = ticks.onmessage = null;
    port.close();
    ticks.close();
    worker.terminate();
  }
  function crash(reason) {
    if (!alive) return;
    kill();
    if (!isUp) snapshot.refuse();
    listener(JSON.stringify({ crashed: reason }));
  }
  // Counted here, because a flood would stall the page before Python could say no.
  function admit({ timeStamp }) {
    if (Math.abs(timeStamp - since) > 1000) [count, since] = [0, timeStamp];
    if (++count > MAX_A_SECOND) crash("It flooded the page with messages.");
    return alive;
  }

  worker.onmessage = admit; // only an agent's code posts here, and nothing listens
  worker.onerror = (event) => {
    event.preventDefault();
    crash(event.message || "The worker stopped.");
  };
  port.onmessage = (event) => {
    const { data } = event;
    if (!isUp && data !== "{}") snapshot.refuse(); // it did not start, or not from the snapshot
    isUp ||= data === "{}";
    if (!admit(event) || typeof data !== "string") return;
    if (data.length > handle.maxLength) crash("It sent a message that is too long.");
    else listener(data);
  };
  startPython(worker, role, port2).catch((error) => crash(error.message));

  const handle = {
    maxLength: MAX_LENGTH, // of a message
    kill,
    listen(callback) {
      listener = callback;
      unheard.splice(0).forEach((message) => callback(message));
    },
    // The worker's clock stands still while the page downloads a library for it. Each timer is set
    // from a message, because Chrome can slow a repeating timer to once a minute in a hidden tab.
    every(seconds, tick) {
      const wait = () => setTimeout(() => clock.postMessage(null), seconds * 1000);
      ticks.onmessage = () => {
        wait();
        if (!downloads) tick(seconds);
      };
      wait();
    },
    // It takes bytes, because Pyodide builds a string one character at a time.
    send(bytes) {
      count -= 50;
      port.postMessage(new TextDecoder().decode(bytes.toJs()));
    },
    async provide(bundle, onFailure) {
      if (provided.has(bundle)) return;
      provided.add(bundle);
      downloads++;
      try {
        port.postMessage({ bundle, zip: await unpacked(bundle) });
      } catch (error) {
        if (alive) onFailure(error.message);
      }
      downloads--;
    },
  };
  return handle;
}

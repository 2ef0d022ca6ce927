// Starts two Pythons side by side: PyScript for the page, and a worker for the lab.
import "./support.js";
import { library, onProgress, prefetch, pythonFiles, text } from "./assets.js";
import { commands } from "./commands.js";
import "./forms.js";
import "./formula.js";
import * as parts from "./parts.js";
import { cancelDeadline, fail, setDeadline } from "./failure.js";
import * as storage from "./storage.js";
import * as snapshot from "./snapshot.js";
import { makeSnapshot, spawn } from "./spawn.js";

const START_SECONDS = 60; // Pyodide hangs in silence when its WebAssembly cannot start
const SNAPSHOT_SECONDS = 5; // a shorter visit would not gain from one
const bar = document.getElementById("loading-bar");

function makeSnapshotWhenIdle() {
  const look = () => (document.documentElement.dataset.state === "busy" ? makeSnapshotWhenIdle() : makeSnapshot());
  setTimeout(look, SNAPSHOT_SECONDS * 1000);
}

function started() {
  cancelDeadline();
  snapshot.trust();
  makeSnapshotWhenIdle();
}

async function start() {
  const glue = { commands, parts, storage, spawn, makeSnapshot, fail, prefetch, text, library, started };
  glue.firstWorker = spawn("lab");
  globalThis.qlabGlue = glue;
  onProgress((share) => (bar.value = 0.8 * share));

  const page = library("page");
  const files = pythonFiles();
  const python = Promise.all([library("python"), files]).then(async ([{ loadPython, version }, found]) => {
    const interpreter = await loadPython(found, snapshot.refuse);
    bar.value = 0.95;
    return { interpreter, version };
  });
  const { interpreter: compiled, core, app } = await files;
  await Promise.all([compiled, core, app]);
  setDeadline(START_SECONDS, "Python did not start in a minute.");
  // PyScript finds this through the import map, and takes it for its interpreter.
  const [{ startPyScript, uPlot }, { interpreter, version }] = await Promise.all([page, python]);
  Object.assign(glue, { uPlot, version, loadPyodide: async () => interpreter });
  await startPyScript();
}

start().catch(fail);

// Starts two Pythons side by side: PyScript for the page, and a worker for the lab.
import { library, onProgress, prefetch, pythonFiles, text } from "./assets.js";
import { commands } from "./commands.js";
import * as storage from "./storage.js";
import { spawn } from "./spawn.js";

const START_SECONDS = 60; // Pyodide hangs in silence when its WebAssembly cannot start
const byId = (id) => document.getElementById(id);
let timer;

function fail(reason) {
  clearTimeout(timer);
  document.documentElement.dataset.state = "failed";
  byId("loading-text").textContent = `The lab could not start. ${reason?.message ?? reason}`;
  byId("loading").hidden = byId("retry").hidden = false;
  byId("loading-bar").hidden = true;
}

async function start() {
  if (!globalThis.WebAssembly || !globalThis.DecompressionStream) {
    throw new Error("It needs WebAssembly and at least Chrome 112, Firefox 114 or Safari 16.4.");
  }
  const glue = { commands, storage, spawn, fail, prefetch, text, library };
  glue.started = () => clearTimeout(timer);
  glue.firstWorker = spawn();
  globalThis.qlabGlue = glue;
  onProgress((share) => (byId("loading-bar").value = 0.8 * share));

  const page = library("page");
  const python = library("python").then(async ({ loadPython, version }) => {
    const interpreter = await loadPython(await pythonFiles());
    byId("loading-bar").value = 0.95;
    return { interpreter, version };
  });
  await pythonFiles();
  timer = setTimeout(fail, START_SECONDS * 1000, "Python did not start in a minute.");
  // PyScript finds this through the import map, and takes it for its interpreter.
  const [{ startPyScript, uPlot }, { interpreter, version }] = await Promise.all([page, python]);
  Object.assign(glue, { uPlot, version, loadPyodide: async () => interpreter });
  await startPyScript();
}

byId("retry").addEventListener("click", () => location.reload());
start().catch(fail);

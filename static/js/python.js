// Pyodide, started from bytes in memory. The page and the workers both run this.
import { loadPyodide, version } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import { copyOf, pageStandIn, startingFrom } from "./heap.js";
import { inflate } from "./inflate.js";

Object.assign(provided, { version, loadPython, serve });

const HOME = "memory://python/";
const ZIP_ENTRY = 0x04034b50; // begins the 30 bytes that come before each name
const MAX_MEMORY = 512 * 2 ** 20;
const CHECK_EVERY = 100_000; // Python's calls and turns of loops: a few milliseconds of work

// Starts from the snapshot's memory if there is one. If that fails, it says so and starts without.
async function loadPython({ memory, ...files }, onBadSnapshot, options = {}) {
  if (memory) {
    try {
      const python = await loadWith(files, { ...options, ...startingFrom(memory, createPyodideModule) });
      python.runPython("import random; random.seed()"); // or every copy would draw the same numbers
      return python;
    } catch {
      onBadSnapshot();
    }
  }
  const python = await loadWith(files, options);
  python.runPython("import sys; sys.path_importer_cache.pop('/app.zip', None)");
  return python;
}

async function loadWith({ interpreter, wasm: packed, core, app }, options) {
  const wasm = interpreter ?? inflate(packed).then((bytes) => WebAssembly.compile(bytes));
  // Pyodide can only fetch its files and compile what it fetched, so both steps are replaced.
  const [realFetch, { instantiateStreaming }] = [globalThis.fetch, WebAssembly];
  globalThis.fetch = async (url, ...rest) => {
    if (!String(url).startsWith(HOME)) return realFetch(url, ...rest);
    return new Response(String(url) === `${HOME}python_stdlib.zip` ? await core : null);
  };
  WebAssembly.instantiateStreaming = async (response, imports) => {
    const module = await wasm;
    return { module, instance: await WebAssembly.instantiate(module, imports) };
  };
  try {
    const starting = loadPyodide({
      indexURL: HOME,
      createPyodideModule,
      lockFileContents: { info, packages: {} },
      env: { PYTHONPATH: "/app.zip:/stdlib.zip", PYTHONDONTWRITEBYTECODE: "1" },
      ...options,
    });
    const [python] = await Promise.all([starting, wasm, core, app]); // it would hang on a bad file
    python.FS.writeFile("/app.zip", new Uint8Array(await app), { canOwn: true });
    return python;
  } finally {
    globalThis.fetch = realFetch;
    WebAssembly.instantiateStreaming = instantiateStreaming;
  }
}

// WebKit's terminate() does not interrupt WebAssembly, so an endless loop would keep a core for as
// long as the tab is open. Python reads its interrupt buffer through JavaScript, and the worker can
// end there. No interrupt is ever sent, because Python code could catch it.
function allowTermination(python) {
  const runtime = python._module;
  const countdown = runtime.__Py_emscripten_signal_clock / Int32Array.BYTES_PER_ELEMENT;
  python.setInterruptBuffer({
    get 0() {
      runtime.HEAP32[countdown] = CHECK_EVERY; // Python's own 50 would slow training
      return JSON.parse("0"); // WebKit checks for termination here, but not in optimised JavaScript
    },
    set 0(cleared) {},
  });
}

// The build stores each file in a zip as it is, so it can be used where it lies. Python's zipfile
// would copy them all through the interpreter's memory, which never shrinks again.
function install({ FS, PATH, _api: { sitePackages } }, zip) {
  const fields = new DataView(zip.buffer);
  for (let at = 0; fields.getUint32(at, true) === ZIP_ENTRY; ) {
    const nameEnd = at + 30 + fields.getUint16(at + 26, true);
    const path = `${sitePackages}/${new TextDecoder().decode(zip.subarray(at + 30, nameEnd))}`;
    const start = nameEnd + fields.getUint16(at + 28, true);
    at = start + fields.getUint32(at + 18, true);
    FS.mkdirTree(PATH.dirname(path));
    FS.writeFile(path, zip.subarray(start, at), { canOwn: true });
  }
}

// The worker's side: hands messages to its role's Worker, and calls it when it asks to be called.
async function serve(files, port, { role, isWebKit }) {
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + Number(pages) * 65536 > MAX_MEMORY) throw new RangeError("memory");
    return grow.call(this, pages);
  };
  const silent = () => {};
  const python = await loadPython(files, () => port.postMessage({ isBadSnapshot: true }), { stdout: silent, stderr: silent });
  const late = python.runPython("import pkgutil; pkgutil.get_data('qlab', 'late.txt').decode()");
  if (role === "warming") {
    python.pyimport("qlab.worker.warming").warm(late, pageStandIn);
    const memory = copyOf(python);
    return port.postMessage({ memory }, [memory.blocks]);
  }
  if (isWebKit) allowTermination(python); // other engines do not need its checks
  // As bytes, because Pyodide builds a string one character at a time.
  const post = (bytes) => port.postMessage(new TextDecoder().decode(bytes.toJs()));
  const worker = python.pyimport(`qlab.worker.${role}`).Worker(post, late);
  const [receive, work, arrived] = ["receive", "work", "arrived"].map((name) => worker[name].copy());

  // A message to itself comes back at once, where a timer of 0 ms would take 4.
  const { port1: soon, port2: wakes } = new MessageChannel();
  let [timer, due] = [0, false];
  const wake = () => {
    if (!due) soon.postMessage((due = true));
  };
  const guarded = (action) => async (event) => {
    try {
      await action(event.data);
    } catch (error) {
      port.postMessage(JSON.stringify({ crashed: String(error?.message ?? error).slice(-300) }));
    }
  };
  wakes.onmessage = guarded(() => {
    due = false;
    clearTimeout(timer);
    const delay = work();
    if (delay === 0) wake();
    else if (delay) timer = setTimeout(wake, delay * 1000);
  });
  port.onmessage = guarded(async (data) => {
    if (typeof data === "string") receive(data);
    else {
      const zip = new Uint8Array(data.zip);
      if (data.bundle === "stdlib") python.FS.writeFile("/stdlib.zip", zip, { canOwn: true });
      else install(python, zip);
      arrived(data.bundle);
    }
    wake();
  });
  port.postMessage("{}");
}

// Runs one function of bytecode.py in the Python that the page will use.
import { loadPyodide } from "pyodide";
import embedded from "../../node_modules/@pyscript/core/src/stdlib/pyscript.js";

// What PyScript's own module imports, and whatever the lab's everyday commands turn out to.
const AT_START = `
import asyncio, base64, html, inspect, json, pyodide.ffi, qlab.worker.jobs, qlab.worker.lab
from qlab.lab import Lab, perform
lab, wrong = Lab(), json.dumps("import qlab; qlab.oops")
for text in ("/step", "/episode", "/policy", "/oops", "/save", "/share", "/export q", f"/apply {wrong}"):
    list(perform(lab, {"text": text}))
" ".join(sys.modules)`;

const [root, step, ...rest] = process.argv.slice(2);
// Tracebacks need line numbers only. The columns would make the download an eighth larger.
const env = { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1", PYTHONNODEBUGRANGES: "1" };
const python = await loadPyodide({ env });
python.FS.mkdir("/project");
python.mountNodeFS("/project", root);
try {
  python.runPython("import sys; sys.path.append('/project/py')");
  if (step === "libraries") rest.unshift(python.runPython(AT_START));
  else rest.push(JSON.stringify(embedded.pyscript));
  python.pyimport("sitebuild.bytecode")[step](...rest);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}

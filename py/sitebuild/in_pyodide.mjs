// Runs one function of bytecode.py in the Python that the page will use.
import { loadPyodide } from "pyodide";
import embedded from "../../node_modules/@pyscript/core/src/stdlib/pyscript.js";

const [root, step, ...rest] = process.argv.slice(2);
// Tracebacks need line numbers only. The columns would make the download an eighth larger.
const env = { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1", PYTHONNODEBUGRANGES: "1" };
const python = await loadPyodide({ env });
python.FS.mkdir("/project");
python.mountNodeFS("/project", root);
try {
  python.runPython("import sys; sys.path.append('/project/py')");
  if (step === "app") rest.push(JSON.stringify(embedded.pyscript));
  python.pyimport("sitebuild.bytecode")[step](...rest);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}

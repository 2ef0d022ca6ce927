// Turns LaTeX into MathML with Temml. Some short formulas would take it hours, so it has a worker.
import temml from "temml/dist/temml.min.js" with { type: "text" };

const SECONDS = 2; // for one formula
const MAX_LENGTH = 200_000; // of its MathML
const SOURCE = `${temml};
onmessage = ({ data: { latex, displayMode } }) => {
  try {
    const options = { displayMode, wrap: "tex", throwOnError: true, maxSize: [20, 200] };
    const mathml = temml.renderToString(latex, options);
    postMessage(mathml.length > ${MAX_LENGTH} ? { error: "The formula is too large." } : { mathml });
  } catch (error) {
    postMessage({ error: error.message });
  }
};
postMessage({});`;
let worker;

const answer = () => new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));

// Gives { mathml } or { error }. It takes one formula at a time.
export async function convert(latex, displayMode) {
  if (!worker) {
    worker = new Worker(`data:text/javascript,${encodeURIComponent(SOURCE)}`, { type: "module" });
    await answer(); // its start does not count against the formula
  }
  worker.postMessage({ latex, displayMode });
  const result = await Promise.race([answer(), new Promise((resolve) => setTimeout(resolve, SECONDS * 1000))]);
  if (result) return result;
  worker.terminate();
  worker = null;
  return { error: "The formula takes too long to draw." };
}

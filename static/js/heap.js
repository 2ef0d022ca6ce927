// Copies a Python's memory, and puts such a copy in place of starting another Python.
// This uses private options of Pyodide's. Its own copy is twice as large, being mostly zeros.
const BLOCK = 2 ** 18; // bytes

// A worker has no page, so the page's modules are imported with these stand-ins for what they
// keep of it. A copy holds the real objects in their places. Any other use of the page is an error.
const standIn = (...recipe) => ({ recipe });
export const pageStandIn = {
  ...standIn("self"),
  ...Object.fromEntries(["document", "qlabGlue"].map((name) => [name, standIn(name)])),
  Path2D: Object.assign(() => {}, standIn("Path2D")),
  matchMedia: (query) => standIn("matchMedia", query),
};
const realObject = ([name, argument]) => (argument ? globalThis[name]?.(argument) : globalThis[name]) ?? null;

// Returns Pyodide's header, the size of the memory, and the blocks that are in use with their places.
export function copyOf(python) {
  python._api.config._makeSnapshot = true; // as an option, this would wrap every JavaScript object
  const whole = python.makeMemorySnapshot({ serializer: ({ recipe }) => [...recipe] });
  const size = python._module.HEAP8.length;
  const [header, memory] = [whole.slice(0, -size), whole.subarray(-size)];
  const block = (place) => memory.subarray(place, place + BLOCK);
  const all = Array.from({ length: Math.ceil(size / BLOCK) }, (_, i) => i * BLOCK);
  const places = all.filter((place) => block(place).some(Boolean));
  const blocks = new Uint8Array(places.length * BLOCK);
  places.forEach((place, i) => blocks.set(block(place), i * BLOCK));
  return { header, size, places, blocks: blocks.buffer };
}

// The options that make loadPyodide start from a copy.
export const startingFrom = (copy, createModule) => ({
  _loadSnapshot: copy.header,
  _snapshotDeserializer: realObject,
  async createPyodideModule(settings) {
    const { size, places } = copy;
    const [runtime, bytes] = await Promise.all([createModule(settings), copy.blocks]);
    delete copy.blocks; // Pyodide keeps its options for as long as it runs
    if (bytes.byteLength !== places.length * BLOCK) throw new Error("The snapshot is not whole.");
    if (size > runtime.HEAP8.length) runtime.growMemory(size);
    places.forEach((place, i) => runtime.HEAP8.set(new Int8Array(bytes, i * BLOCK, Math.min(BLOCK, size - place)), place));
    bytes.transfer?.(0); // this frees them now
    return runtime;
  },
});

// The gzipped files that the lab runs on. They lie beside the page or, in the one file, inside it.
import { inflate } from "./inflate.js";
import * as snapshot from "./snapshot.js";

const listed = JSON.parse(document.getElementById("assets").textContent);
const KEEP_SECONDS = 5; // for which an unpacked file outlives its last use
const [downloads, inflated] = [new Map(), new Map()];
const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
let [wanted, received, report] = [0, 0, () => {}];
let interpreter;

export const onProgress = (listener) => (report = listener);

const isGzip = (bytes) => bytes[0] === 0x1f && bytes[1] === 0x8b;

// Reads an asset once, and throws the reason if it is not whole. The page knows each asset's size,
// and uses that in place of a hash because a plain-HTTP address has no crypto.subtle.
async function read(url, size, cache) {
  const response = await fetch(url, { cache }).catch(() => null);
  if (!response) throw new Error("there is no connection.");
  if (!response.ok) throw new Error(`the server answered ${response.status}.`);
  let count = 0;
  const counter = new TransformStream({
    transform(chunk, controller) {
      count += chunk.length;
      report((received += chunk.length) / wanted);
      controller.enqueue(chunk);
    },
  });
  const data = await new Response(response.body?.pipeThrough(counter)).arrayBuffer().catch(() => null);
  const isOther = data?.byteLength > 1 && (data.byteLength > size || !isGzip(new Uint8Array(data)));
  if (data?.byteLength === size && !isOther) return data;
  received -= count;
  throw new Error(
    isOther
      ? "something else arrived in its place. A web filter or a network's sign-in page may be blocking it."
      : "only a part of it arrived. The connection may have broken, or a web filter may have cut it short.",
  );
}

// A bad copy may have been cached, so the second try goes past the cache and replaces that copy.
const fromServer = (url, size) =>
  read(url, size, "default")
    .catch(() => read(url, size, "reload"))
    .catch(({ message }) => {
      throw new Error(`Its file "${url}" did not load: ${message}`);
    });

async function fromPage(name, size) {
  await parsed;
  const holder = document.getElementById(`asset-${name}`);
  holder?.remove();
  return read(`data:;base64,${holder?.textContent ?? ""}`, size, "default").catch(() => {
    throw new Error("This file is cut off or damaged. Copy or download it again.");
  });
}

function download(name) {
  const { url, size } = listed[name];
  wanted += size;
  return url ? fromServer(url, size) : fromPage(name, size);
}

// Kept for the life of the page, so that a new worker needs no server and no later release.
export function packed(name) {
  if (!downloads.has(name)) {
    downloads.set(name, download(name));
    downloads.get(name).catch(() => downloads.delete(name));
  }
  return downloads.get(name);
}

// A stored file can be lost, as when the browser's data is cleared while the page is open.
export async function unpack(name) {
  const stored = (await snapshot.current())?.files[name];
  return (await stored?.arrayBuffer().catch(snapshot.refuse)) ?? inflate(await packed(name));
}

// Unpacking is a third of a worker's start, so workers that start one after another share it.
export function unpacked(name) {
  const { bytes = unpack(name), timer } = inflated.get(name) ?? {};
  const forget = () => inflated.delete(name);
  clearTimeout(timer);
  inflated.set(name, { bytes, timer: setTimeout(forget, KEEP_SECONDS * 1000) });
  bytes.catch(forget);
  return bytes;
}

// The interpreter is compiled once, for the page and every worker.
const compiled = () => (interpreter ??= unpack("wasm").then((bytes) => WebAssembly.compile(bytes)));

// What a Python starts from. The large parts are still promises, so that it can begin to load meanwhile.
export async function pythonFiles() {
  const { memory } = (await snapshot.current()) ?? {};
  const files = { interpreter: compiled(), core: unpacked("core"), app: unpacked("app") };
  return { ...files, memory: memory && { ...memory, blocks: memory.blocks.arrayBuffer().catch(() => new ArrayBuffer(0)) } };
}

export const text = async (name) => new TextDecoder().decode(await unpacked(name));

// Each library fills in `provided`. This works in a worker and from file:// alike, and starts a
// tenth of a second sooner than importing the same code from a data: URL.
export async function library(name) {
  const provided = {};
  new Function("provided", await text(name))(provided);
  return provided;
}

export const prefetch = () => Promise.allSettled(Object.keys(listed).map(packed));

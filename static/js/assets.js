// The gzipped files that the lab runs on. They lie beside the page or, in the one file, inside it.
import { inflate } from "./inflate.js";

const listed = JSON.parse(document.getElementById("assets").textContent);
const downloads = new Map();
const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
let [wanted, received, report] = [0, 0, () => {}];

export const onProgress = (listener) => (report = listener);

async function download(name) {
  const { url, size } = listed[name];
  wanted += size;
  const inside = async () => {
    await parsed;
    const holder = document.getElementById(`asset-${name}`);
    if (!holder) throw new Error("This file is cut off. Copy or download it again.");
    holder.remove();
    return `data:;base64,${holder.textContent}`;
  };
  const response = await fetch(url ?? (await inside())).catch(() => null);
  if (!response?.ok) {
    const why = response ? `the server answered ${response.status}` : "there is no connection";
    throw new Error(`Its file "${name}" did not load: ${why}.`);
  }
  const counter = new TransformStream({
    transform(chunk, controller) {
      report((received += chunk.length) / wanted);
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

// Kept for the life of the page, so that a new worker needs no server and no later release.
export function packed(name) {
  if (!downloads.has(name)) {
    downloads.set(name, download(name));
    downloads.get(name).catch(() => downloads.delete(name));
  }
  return downloads.get(name);
}

export const pythonFiles = () => Promise.all(["wasm", "core", "app"].map(packed));

export const text = async (name) => new TextDecoder().decode(await inflate(await packed(name)));

// Each library fills in `provided`. This works in a worker and from file:// alike, and starts a
// tenth of a second sooner than importing the same code from a data: URL.
export async function library(name) {
  const provided = {};
  new Function("provided", await text(name))(provided);
  return provided;
}

export const prefetch = () => Promise.allSettled(Object.keys(listed).map(packed));

// The gzipped files that the lab runs on. They lie beside the page or, in the one file, inside it.
const listed = JSON.parse(document.getElementById("assets").textContent);
const blobs = new Map();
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
  const chunks = [];
  for (let reader = response.body.getReader(), part; !(part = await reader.read()).done; ) {
    chunks.push(part.value);
    report((received += part.value.length) / wanted);
  }
  return chunks;
}

// Kept for the life of the page, so that a new worker needs no server and no later release.
function packed(name) {
  if (!blobs.has(name)) {
    blobs.set(name, download(name));
    blobs.get(name).catch(() => blobs.delete(name));
  }
  return blobs.get(name);
}

export async function bytes(name) {
  const chunks = await packed(name);
  const source = new ReadableStream({
    start(controller) {
      chunks.forEach((chunk) => controller.enqueue(chunk));
      controller.close();
    },
  });
  try {
    return await new Response(source.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  } catch {
    throw new Error(`Its file "${name}" is damaged.`);
  }
}

export const text = async (name) => new TextDecoder().decode(await bytes(name));

// Each library fills in `provided`. This works in a worker and from file:// alike, and starts a
// tenth of a second sooner than importing the same code from a data: URL.
export async function library(name) {
  const provided = {};
  new Function("provided", await text(name))(provided);
  return provided;
}

export const prefetch = () => Promise.allSettled(Object.keys(listed).map(packed));

// Undoes the gzip that every asset travels in.
export async function inflate(packed) {
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer().catch(() => {
    throw new Error("One of its files is damaged.");
  });
}

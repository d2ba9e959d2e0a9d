// Reads what packing.py wrote.
async function unpack() {
  const raw = atob(document.getElementById("data").textContent);
  const packed = new Uint8Array(raw.length);
  for (let i = 0; i < raw.length; i++) packed[i] = raw.charCodeAt(i);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const lineEnd = bytes.indexOf(10);
  const body = bytes.subarray(lineEnd + 1);
  const line = new TextDecoder().decode(bytes.subarray(0, lineEnd));
  return JSON.parse(line, (_, value) => (value?.$array ? readArray(body, ...value.$array) : value));
}

function readArray(body, start, length, width, asSteps) {
  const values = new Int32Array(length);
  for (let i = 0, last = 0; i < length; i++) {
    let unsigned = 0;
    for (let byte = 0; byte < width; byte++)
      unsigned |= body[start + byte * length + i] << (8 * byte);
    last = values[i] = ((unsigned >>> 1) ^ -(unsigned & 1)) + (asSteps ? last : 0);
  }
  return values;
}

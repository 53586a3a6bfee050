import { readFileSync } from "node:fs";

export type Values = Float64Array | Float32Array | Int32Array | Int8Array;

export interface Tensor {
  shape: number[];
  values: Values;
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

type Span = [buffer: ArrayBufferLike, offset: number, length: number];

const FORMATS = new Map<string, { width: number; view(...span: Span): Values | Promise<Values> }>([
  ["I8", { width: 1, view: (...span) => new Int8Array(...span) }],
  ["I32", { width: 4, view: (...span) => new Int32Array(...span) }],
  ["I64", { width: 8, view: (...span) => Int32Array.from(new BigInt64Array(...span), Number) }],
  ["F16", { width: 2, view: (...span) => widenHalves(new Uint16Array(...span)) }],
  ["F32", { width: 4, view: (...span) => new Float32Array(...span) }],
  ["F64", { width: 8, view: (...span) => new Float64Array(...span) }],
]);

/**
 * Reads a safetensors file whole, and gives its tensors by name without copying them. The converter's reader
 * turns everything into floats, and takes longer to import than a search may spend on embeddings.
 */
export function readTensors(path: string): (name: string) => Promise<Tensor | undefined> {
  const file = readFileSync(path);
  const dataStart = 8 + file.readUInt32LE(0);
  if (dataStart > file.length) throw new Error("its vectors are not in the safetensors format");
  const header: Record<string, Entry | undefined> = JSON.parse(file.toString("utf8", 8, dataStart));

  return async (name) => {
    const entry = header[name];
    if (!entry) return undefined;
    const format = FORMATS.get(entry.dtype);
    if (!format) throw new Error(`its ${name} are stored as ${entry.dtype}`);
    const length = entry.shape.reduce((product, size) => product * size, 1);
    const stored = file.subarray(dataStart + entry.data_offsets[0], dataStart + entry.data_offsets[1]);
    if (stored.length !== length * format.width) throw new Error(`its ${name} are cut short`);
    // A typed array must start at a multiple of its width, which the format does not promise.
    const bytes = stored.byteOffset % format.width === 0 ? stored : new Uint8Array(stored);
    return { shape: entry.shape, values: await format.view(bytes.buffer, bytes.byteOffset, length) };
  };
}

async function widenHalves(halves: Uint16Array): Promise<Float32Array> {
  const { fromHalf } = await import("../local/convert/quantize.js");
  const singles = new Float32Array(halves.length);
  for (let index = 0; index < halves.length; index++) singles[index] = fromHalf(halves[index] as number);
  return singles;
}

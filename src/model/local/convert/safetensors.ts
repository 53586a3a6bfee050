import { open } from "node:fs/promises";
import { basename } from "node:path";
import { z } from "zod";
import { KeyholeError } from "../../../errors.js";
import { unconvertible } from "./description.js";
import { fromHalf } from "./quantize.js";

const headerSchema = z.record(
  z.string(),
  z.object({ dtype: z.string(), shape: z.array(z.number()), data_offsets: z.tuple([z.number(), z.number()]) }),
);

/** The format's own limit. */
const LARGEST_HEADER = 100e6;

const FORMATS: Record<string, { width: number; decode(raw: ArrayBuffer): Float32Array }> = {
  F32: { width: 4, decode: (raw) => new Float32Array(raw) },
  F16: { width: 2, decode: (raw) => new Float32Array(new Uint16Array(raw)).map(fromHalf) },
  BF16: { width: 2, decode: widenBrainFloats },
};

export interface StoredTensor {
  name: string;
  shape: number[];
  /** Reads `count` values, starting at the value `from`. */
  read(from: number, count: number): Promise<Float32Array>;
}

export async function listTensors(path: string): Promise<StoredTensor[]> {
  const length = Number(new DataView(await readBytes(path, 0, 8)).getBigUint64(0, true));
  if (length > LARGEST_HEADER) throw damaged(path);
  const header = parseHeader(Buffer.from(await readBytes(path, 8, length)).toString());
  if (!header) throw damaged(path);
  return Object.entries(header).map(([name, { dtype, shape, data_offsets }]) => {
    const format = FORMATS[dtype];
    if (!format) throw unconvertible(`its weights are stored as ${dtype}`);
    const start = 8 + length + data_offsets[0];
    const read = async (from: number, count: number) =>
      format.decode(await readBytes(path, start + from * format.width, count * format.width));
    return { name, shape, read };
  });
}

function parseHeader(json: string) {
  try {
    const { __metadata__: _, ...tensors } = JSON.parse(json);
    return headerSchema.parse(tensors);
  } catch {
    return undefined;
  }
}

/** A bfloat16 is the upper half of a float32. */
function widenBrainFloats(raw: ArrayBuffer): Float32Array {
  const bits = new Uint32Array(new Uint16Array(raw));
  for (let index = 0; index < bits.length; index++) bits[index] = (bits[index] as number) << 16;
  return new Float32Array(bits.buffer);
}

async function readBytes(path: string, position: number, length: number): Promise<ArrayBuffer> {
  const file = await open(path);
  try {
    const bytes = new Uint8Array(length);
    const { bytesRead } = await file.read(bytes, 0, length, position);
    if (bytesRead < length) throw damaged(path);
    return bytes.buffer;
  } finally {
    await file.close();
  }
}

function damaged(path: string): KeyholeError {
  return new KeyholeError("model", `${basename(path)} is cut short or is not a safetensors file; fetch it again.`);
}

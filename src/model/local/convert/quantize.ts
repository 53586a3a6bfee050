import { GGMLQuantizationType } from "@huggingface/gguf";

export interface Encoding {
  type: GGMLQuantizationType;
  bytesPerValue: number;
  encode(values: Float32Array): Uint8Array;
}

/** Values that share one scale. A quantised row is a whole number of blocks. */
export const BLOCK = 32;

export const F32: Encoding = {
  type: GGMLQuantizationType.F32,
  bytesPerValue: 4,
  encode: (values) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
};

/** Value i is in the low half of byte i, and value i + 16 in the high half. */
export const Q4_0 = blockwise(GGMLQuantizationType.Q4_0, 16, -8, (values, start, inverse, index) => {
  const low = ((values[start + index] as number) * inverse + 8.5) | 0;
  const high = ((values[start + index + 16] as number) * inverse + 8.5) | 0;
  return Math.min(15, low) | (Math.min(15, high) << 4);
});

export const Q8_0 = blockwise(GGMLQuantizationType.Q8_0, 32, 127, (values, start, inverse, index) =>
  Math.round((values[start + index] as number) * inverse),
);

/** Each block is a half-precision scale, which maps its peak to `peakLevel`, and then `width` bytes. */
function blockwise(
  type: GGMLQuantizationType,
  width: number,
  peakLevel: number,
  byteAt: (values: Float32Array, start: number, inverse: number, index: number) => number,
): Encoding {
  const size = 2 + width;
  const encode = (values: Float32Array) => {
    const out = Buffer.alloc((values.length / BLOCK) * size);
    for (let start = 0, at = 0; start < values.length; start += BLOCK, at += size) {
      const scale = peakOf(values, start) / peakLevel;
      const inverse = scale === 0 ? 0 : 1 / scale;
      out.writeUInt16LE(toHalf(scale), at);
      for (let index = 0; index < width; index++) out[at + 2 + index] = byteAt(values, start, inverse, index);
    }
    return out;
  };
  return { type, bytesPerValue: size / BLOCK, encode };
}

/** The block's value of greatest size, with its sign. */
function peakOf(values: Float32Array, start: number): number {
  let peak = 0;
  for (let index = start; index < start + BLOCK; index++) {
    const value = values[index] as number;
    if (Math.abs(value) > Math.abs(peak)) peak = value;
  }
  return peak;
}

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

/** Scaling by 2^-112 lines a float32's exponent up with a half's, subnormals included. */
const EXPONENT_SHIFT = 2 ** 112;

function toHalf(value: number): number {
  single[0] = Math.abs(value) / EXPONENT_SHIFT;
  return (value < 0 ? 0x8000 : 0) | Math.min(0x7bff, ((singleBits[0] as number) + 0x1000) >>> 13);
}

export function fromHalf(bits: number): number {
  singleBits[0] = ((bits & 0x8000) << 16) | ((bits & 0x7fff) << 13);
  return (single[0] as number) * EXPONENT_SHIFT;
}

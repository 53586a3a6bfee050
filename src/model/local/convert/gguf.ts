import {
  buildGgufHeader,
  type GGMLQuantizationType,
  type GGUFTypedMetadata,
  GGUFValueType,
  type MetadataValue,
} from "@huggingface/gguf";

export type Metadata = Record<string, { value: MetadataValue; type: GGUFValueType; subType?: GGUFValueType }>;

export const text = (value: string) => ({ value, type: GGUFValueType.STRING });
export const integer = (value: number) => ({ value, type: GGUFValueType.UINT32 });
export const float = (value: number) => ({ value, type: GGUFValueType.FLOAT32 });
export const flag = (value: boolean) => ({ value, type: GGUFValueType.BOOL });
export const texts = (value: string[]) => ({ value, type: GGUFValueType.ARRAY, subType: GGUFValueType.STRING });
export const integers = (value: number[]) => ({ value, type: GGUFValueType.ARRAY, subType: GGUFValueType.INT32 });

const ALIGNMENT = 32;

export interface TensorInfo {
  name: string;
  /** Outermost first, as safetensors has it. */
  shape: number[];
  type: GGMLQuantizationType;
  bytes: number;
}

/** How many zeros follow a tensor of this size. */
export function paddingAfter(bytes: number): number {
  return (ALIGNMENT - (bytes % ALIGNMENT)) % ALIGNMENT;
}

/** All that comes before the tensors' data, which must follow in the same order. */
export async function ggufHeader(metadata: Metadata, tensors: TensorInfo[]): Promise<Uint8Array> {
  let offset = 0;
  const entries = tensors.flatMap(({ name, shape, type, bytes }) => {
    const start = offset;
    offset += bytes + paddingAfter(bytes);
    const sizes = shape.toReversed().map(uint64);
    return [uint64(name.length), Buffer.from(name), uint32(shape.length), ...sizes, uint32(type), uint64(start)];
  });
  const table = new Blob([Buffer.concat(entries)]);
  const counts = {
    version: integer(3),
    tensor_count: { value: BigInt(tensors.length), type: GGUFValueType.UINT64 },
    kv_count: { value: BigInt(Object.keys(metadata).length), type: GGUFValueType.UINT64 },
  };
  const header = await buildGgufHeader(table, { ...counts, ...metadata } as GGUFTypedMetadata, {
    littleEndian: true,
    tensorInfoByteRange: [0, table.size],
    alignment: ALIGNMENT,
  });
  return new Uint8Array(await header.arrayBuffer());
}

function uint32(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer);
}

function uint64(value: number): Buffer {
  return Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
}

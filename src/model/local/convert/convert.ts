import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { GGMLFileQuantizationType } from "@huggingface/gguf";
import type { ModelHost } from "../../model.js";
import { type Config, readConfig } from "./config.js";
import { unconvertible } from "./description.js";
import { ggufHeader, integer, paddingAfter, type TensorInfo } from "./gguf.js";
import { BLOCK, type Encoding, F32, Q4_0, Q8_0 } from "./quantize.js";
import { listTensors, type StoredTensor } from "./safetensors.js";
import { readTokenizer } from "./tokenizer.js";

const OUTER_NAMES = new Map([
  ["model.embed_tokens", "token_embd"],
  ["model.norm", "output_norm"],
  ["lm_head", "output"],
]);

const LAYER_NAMES = new Map([
  ["input_layernorm", "attn_norm"],
  ["self_attn.q_proj", "attn_q"],
  ["self_attn.k_proj", "attn_k"],
  ["self_attn.v_proj", "attn_v"],
  ["self_attn.o_proj", "attn_output"],
  ["post_attention_layernorm", "ffn_norm"],
  ["mlp.gate_proj", "ffn_gate"],
  ["mlp.up_proj", "ffn_up"],
  ["mlp.down_proj", "ffn_down"],
]);

/** A tensor is converted this many heads' rows at a time, so memory stays flat however large the model is. */
const HEADS_AT_ONCE = 8;

interface Planned extends TensorInfo {
  stored: StoredTensor;
  encoding: Encoding;
}

/** Checks all that can be checked without the weights. */
export async function describeModel(folder: string): Promise<Config> {
  const config = await readConfig(folder);
  const metadata = {
    ...config.metadata,
    "general.file_type": integer(GGMLFileQuantizationType.Q4_0),
    "general.quantization_version": integer(2),
    ...(await readTokenizer(folder, config.vocabularySize)),
  };
  return { ...config, metadata };
}

/** Writes a Llama-architecture model, whose weights are the safetensors `files` of `folder`, as one Q4_0 GGUF. */
export async function convert(folder: string, files: string[], target: string, host: ModelHost): Promise<void> {
  const { metadata, layers, headSize, ropeFactors } = await describeModel(folder);
  const stored = (await Promise.all(files.map((file) => listTensors(join(folder, file))))).flat();
  const tensors = stored.filter(({ name }) => !name.endsWith(".inv_freq")).map((one) => plan(one, rename(one.name)));
  // Tied embeddings need no output tensor.
  const required = tensors.filter(({ name }) => name.endsWith(".weight") && name !== "output.weight");
  if (required.length !== layers * LAYER_NAMES.size + 2) throw unconvertible("some of its weights are missing");
  if (ropeFactors) {
    const name = "rope_freqs.weight";
    tensors.push(plan({ name, shape: [ropeFactors.length], read: async () => ropeFactors }, name));
  }

  async function* content() {
    yield await ggufHeader(metadata, tensors);
    const total = tensors.reduce((sum, { bytes }) => sum + bytes, 0);
    let done = 0;
    for (const tensor of tensors) {
      yield* encode(tensor, headSize);
      yield new Uint8Array(paddingAfter(tensor.bytes));
      done += tensor.bytes;
      host.emit({ type: "progress", label: "Converting to GGUF", done, total });
    }
  }
  await writeFile(target, content(), { signal: host.signal });
}

function rename(name: string): string {
  const [, layer, part = "", kind] = /^(?:model\.layers\.(\d+)\.)?(.+)\.(weight|bias)$/.exec(name) ?? [];
  const renamed = (layer === undefined ? OUTER_NAMES : LAYER_NAMES).get(part);
  if (!renamed) throw unconvertible(`a Llama has no tensor ${name}`);
  return layer === undefined ? `${renamed}.${kind}` : `blk.${layer}.${renamed}.${kind}`;
}

function plan(stored: StoredTensor, name: string): Planned {
  const [rows = 1, columns = 1] = stored.shape;
  // Token probabilities come straight from the outer tensors, so those get eight bits.
  const quantized = name.startsWith("blk.") ? Q4_0 : Q8_0;
  const encoding = columns % BLOCK === 0 ? quantized : F32;
  const bytes = rows * columns * encoding.bytesPerValue;
  return { name, shape: stored.shape, type: encoding.type, bytes, stored, encoding };
}

async function* encode({ name, shape, stored, encoding }: Planned, headSize: number) {
  const [rows = 1, columns = 1] = shape;
  const step = headSize * HEADS_AT_ONCE;
  for (let row = 0; row < rows; row += step) {
    const values = await stored.read(row * columns, Math.min(step, rows - row) * columns);
    yield encoding.encode(/\.attn_[qk]\./.test(name) ? interleave(values, columns, headSize) : values);
  }
}

/** Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours. */
function interleave(values: Float32Array, columns: number, headSize: number): Float32Array {
  const result = new Float32Array(values.length);
  for (let row = 0; row < values.length / columns; row++) {
    const inHead = row % headSize;
    const from = row - inHead + (inHead >> 1) + (inHead & 1) * (headSize / 2);
    result.set(values.subarray(from * columns, (from + 1) * columns), row * columns);
  }
  return result;
}

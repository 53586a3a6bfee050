import { z } from "zod";
import { readDescription, unconvertible } from "./description.js";
import { float, integer, type Metadata, text } from "./gguf.js";

const size = z.number().int().positive();

const ropeSchema = z.object({
  rope_type: z.string().optional(),
  type: z.string().optional(),
  rope_theta: z.number().optional(),
  factor: z.number().default(1),
  low_freq_factor: z.number().default(1),
  high_freq_factor: z.number().default(4),
  original_max_position_embeddings: size.default(8192),
});

const configSchema = z.object({
  vocab_size: size,
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: size,
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: size.nullish(),
  max_position_embeddings: size,
  rms_norm_eps: z.number(),
  rope_theta: z.number().default(10_000),
  rope_scaling: ropeSchema.nullish(),
  rope_parameters: ropeSchema.nullish(),
});

export interface Config {
  metadata: Metadata;
  vocabularySize: number;
  layers: number;
  headSize: number;
  /** Llama 3 stretches each rotary frequency by its own factor. */
  ropeFactors: Float32Array | undefined;
}

export async function readConfig(folder: string): Promise<Config> {
  const { model_type } = await readDescription(folder, "config.json", z.object({ model_type: z.string() }));
  if (model_type !== "llama") throw unconvertible(`its architecture is ${model_type}, not llama`);
  const config = await readDescription(folder, "config.json", configSchema);
  const rope = config.rope_scaling ?? config.rope_parameters;
  const scaling = rope?.rope_type ?? rope?.type ?? "default";
  if (!["default", "linear", "llama3"].includes(scaling)) throw unconvertible(`it uses ${scaling} position scaling`);
  const theta = rope?.rope_theta ?? config.rope_theta;
  const headSize = config.head_dim ?? config.hidden_size / config.num_attention_heads;
  const metadata: Metadata = {
    "general.architecture": text("llama"),
    "llama.vocab_size": integer(config.vocab_size),
    "llama.context_length": integer(config.max_position_embeddings),
    "llama.embedding_length": integer(config.hidden_size),
    "llama.feed_forward_length": integer(config.intermediate_size),
    "llama.block_count": integer(config.num_hidden_layers),
    "llama.attention.head_count": integer(config.num_attention_heads),
    "llama.attention.head_count_kv": integer(config.num_key_value_heads ?? config.num_attention_heads),
    "llama.attention.key_length": integer(headSize),
    "llama.attention.value_length": integer(headSize),
    "llama.attention.layer_norm_rms_epsilon": float(config.rms_norm_eps),
    "llama.rope.dimension_count": integer(headSize),
    "llama.rope.freq_base": float(theta),
  };
  if (rope && scaling === "linear") {
    metadata["llama.rope.scaling.type"] = text("linear");
    metadata["llama.rope.scaling.factor"] = float(rope.factor);
  }
  const ropeFactors = rope && scaling === "llama3" ? llama3Factors(rope, theta, headSize) : undefined;
  return { metadata, vocabularySize: config.vocab_size, layers: config.num_hidden_layers, headSize, ropeFactors };
}

/** Fast rotations are kept, slow ones are stretched in full, and those between are blended. */
function llama3Factors(rope: z.infer<typeof ropeSchema>, theta: number, headSize: number): Float32Array {
  return Float32Array.from({ length: headSize / 2 }, (_, index) => {
    const turns = rope.original_max_position_embeddings / (2 * Math.PI * theta ** ((2 * index) / headSize));
    const blend = (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor);
    const kept = Math.min(1, Math.max(0, blend));
    return 1 / ((1 - kept) / rope.factor + kept);
  });
}

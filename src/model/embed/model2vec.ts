import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { KeyholeError, messageOf } from "../../errors.js";
import { type Embedder, normalize } from "./embedder.js";
import { readTensors, type Values } from "./tensors.js";
import { openTokenizer } from "./tokenizer.js";

export const FILES = { config: "config.json", tokenizer: "tokenizer.json", tensors: "model.safetensors" };

/** Model2Vec's own limit, for a model that names none. */
const USUAL_MAX_TOKENS = 512;
/** Far more than a token has, so that a huge text can be cut before it is tokenised. */
const CHARACTERS_PER_TOKEN = 32;

interface Table {
  width: number;
  vectors: Values;
  /** By token: how much it counts, and which row it uses. Without them, 1 and its own. */
  weights: Values | undefined;
  mapping: Values | undefined;
}

/** Opens a Model2Vec folder. A text's vector is the weighted sum of its tokens' vectors, so nothing is run. */
export async function loadModel2Vec(name: string, folder: string): Promise<Embedder> {
  const readJson = (file: string) => JSON.parse(readFileSync(join(folder, file), "utf8"));
  try {
    const { max_length = USUAL_MAX_TOKENS, revision } = readJson(FILES.config);
    const maxTokens = max_length > 0 ? Number(max_length) : Infinity;
    const tokenize = await openTokenizer(readJson(FILES.tokenizer));
    const table = await readTable(join(folder, FILES.tensors));
    const embed = (text: string) =>
      pool(table, tokenize(text.slice(0, maxTokens * CHARACTERS_PER_TOKEN)).slice(0, maxTokens));
    return {
      id: `${name}@${revision ?? stampOf(join(folder, FILES.tensors))}`,
      embed: async (texts) => texts.map(embed),
    };
  } catch (error) {
    const message = `${folder} is not a usable Model2Vec model (${messageOf(error)}); replace it, or name another.`;
    throw new KeyholeError("model", message, { cause: error });
  }
}

async function readTable(path: string): Promise<Table> {
  const tensor = readTensors(path);
  const embeddings = await tensor("embeddings");
  const width = embeddings?.shape[1];
  if (!embeddings || !width) throw new Error("it has no table of token vectors");
  const [weights, mapping] = await Promise.all([tensor("weights"), tensor("mapping")]);
  return { width, vectors: embeddings.values, weights: weights?.values, mapping: mapping?.values };
}

function pool({ width, vectors, weights, mapping }: Table, tokens: number[]): Float32Array {
  const sum = new Float32Array(width);
  // Half of the tokens in code are repeats. With `for` loops here, V8's optimiser costs a cold search 5 ms more.
  const counts = new Map<number, number>();
  tokens.forEach((token) => {
    counts.set(token, (counts.get(token) ?? 0) + 1);
  });
  counts.forEach((count, token) => {
    const start = (mapping?.[token] ?? token) * width;
    if (start + width > vectors.length) {
      throw new KeyholeError("model", "The embedder has more tokens than vectors; replace it, or name another.");
    }
    addRow(sum, vectors, start, count * (weights?.[token] ?? 1));
  });
  return normalize(sum);
}

function addRow(sum: Float32Array, vectors: Values, start: number, weight: number): void {
  for (let index = 0; index < sum.length; index++) {
    sum[index] = (sum[index] as number) + weight * (vectors[start + index] as number);
  }
}

/** Weights that are trained further keep their name, and must not keep their id. */
function stampOf(path: string): string {
  const { size, mtimeMs } = statSync(path);
  return `${size}-${Math.round(mtimeMs)}`;
}

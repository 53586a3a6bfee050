import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { readDescription, unconvertible } from "./description.js";
import { flag, integer, integers, type Metadata, text, texts } from "./gguf.js";

const stepSchema = z.object({
  type: z.string(),
  use_regex: z.boolean().default(true),
  pattern: z.object({ Regex: z.string().optional() }).optional(),
});

const tokenizerSchema = z.object({
  added_tokens: z.array(z.object({ id: z.number(), content: z.string(), special: z.boolean() })).default([]),
  pre_tokenizer: stepSchema.extend({ pretokenizers: z.array(stepSchema).optional() }).nullish(),
  post_processor: z.unknown().optional(),
  model: z.object({
    type: z.literal("BPE"),
    // A record schema would drop the entry `__proto__`, which is a token like any other.
    vocab: z.custom<Record<string, number>>((vocab) => typeof vocab === "object" && vocab !== null),
    merges: z.array(z.union([z.string(), z.tuple([z.string(), z.string()]).transform((pair) => pair.join(" "))])),
  }),
});

const tokenName = z
  .union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)])
  .nullish();

const settingsSchema = z.object({
  bos_token: tokenName,
  eos_token: tokenName,
  add_bos_token: z.boolean().nullish(),
  chat_template: z.union([z.string(), z.array(z.object({ name: z.string(), template: z.string() }))]).nullish(),
});

const splitOn = (digits: string) =>
  String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

/** llama.cpp knows ways of splitting text only by name. A wrong name would load, and write subtly worse code. */
const SPLITTERS = new Map([
  ["ByteLevel", "gpt-2"],
  ["Digits ByteLevel", "smollm"],
  [splitOn(String.raw`\p{N}{1,3}`), "llama-bpe"],
  [splitOn(String.raw`\p{N}`), "qwen2"],
]);

const TOKEN_TYPE = { normal: 1, control: 3, userDefined: 4, unused: 5 };

export async function readTokenizer(folder: string, vocabularySize: number): Promise<Metadata> {
  const tokenizer = await readDescription(folder, "tokenizer.json", tokenizerSchema);
  const settings = await readDescription(folder, "tokenizer_config.json", settingsSchema);
  const splitter = SPLITTERS.get(describeSplitting(tokenizer.pre_tokenizer));
  if (!splitter) throw unconvertible("its tokenizer is not of the GPT-2, SmolLM, Qwen or Llama 3 kind");

  const tokens = Array.from({ length: vocabularySize }, (_, id) => `[PAD${id}]`);
  const types = tokens.map(() => TOKEN_TYPE.unused);
  const define = (id: number, content: string, type: number) => {
    if (id >= vocabularySize) return;
    tokens[id] = content;
    types[id] = type;
  };
  for (const [content, id] of Object.entries(tokenizer.model.vocab)) define(id, content, TOKEN_TYPE.normal);
  for (const { id, content, special } of tokenizer.added_tokens) {
    define(id, content, special ? TOKEN_TYPE.control : TOKEN_TYPE.userDefined);
  }

  const { bos_token: bos, eos_token: eos } = settings;
  const templateAddsBos = JSON.stringify(tokenizer.post_processor ?? null).includes(`"id":${JSON.stringify(bos)}`);
  const metadata: Metadata = {
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text(splitter),
    "tokenizer.ggml.tokens": texts(tokens),
    "tokenizer.ggml.token_type": integers(types),
    "tokenizer.ggml.merges": texts(tokenizer.model.merges),
    "tokenizer.ggml.add_bos_token": flag(settings.add_bos_token ?? templateAddsBos),
  };
  for (const [role, content] of Object.entries({ bos, eos })) {
    const id = content ? tokens.indexOf(content) : -1;
    if (id >= 0) metadata[`tokenizer.ggml.${role}_token_id`] = integer(id);
  }
  const template = await readTemplate(folder, settings.chat_template);
  if (template) metadata["tokenizer.chat_template"] = text(template);
  return metadata;
}

function describeSplitting(splitting: z.infer<typeof tokenizerSchema>["pre_tokenizer"]): string {
  const steps = splitting ? (splitting.pretokenizers ?? [splitting]) : [];
  return steps
    .filter((step) => step.use_regex)
    .map((step) => step.pattern?.Regex ?? step.type)
    .join(" ");
}

async function readTemplate(folder: string, inline: z.infer<typeof settingsSchema>["chat_template"]) {
  if (Array.isArray(inline)) return inline.find(({ name }) => name === "default")?.template;
  return inline ?? readFile(join(folder, "chat_template.jinja"), "utf8").catch(() => undefined);
}

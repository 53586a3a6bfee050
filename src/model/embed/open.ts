import { fileURLToPath } from "node:url";
import { KeyholeError } from "../../errors.js";
import type { Embedder, EmbedderOptions, OpenEmbedder } from "./embedder.js";

export type { Embedder, EmbedderOptions };

const SHIPPED = new URL("../../../assets/embedder", import.meta.url);

const KINDS = new Map<string, () => Promise<{ open: OpenEmbedder }>>([
  ["static", () => import("./static.js")],
  ["ollama", () => import("./ollama.js")],
  ["openai", () => import("./openai.js")],
]);

/** Opens `default` or `KIND/NAME`. A server is not asked for vectors until `embed`, which can therefore fail too. */
export async function openEmbedder(name: string, options: EmbedderOptions = {}): Promise<Embedder> {
  if (name === "default") return (await import("./model2vec.js")).loadModel2Vec(name, fileURLToPath(SHIPPED));
  const [, kind = "", rest = ""] = /^([^/]+)\/(.+)$/s.exec(name) ?? [];
  const load = KINDS.get(kind);
  if (!load) {
    const advice = `write default, or KIND/NAME where KIND is one of ${[...KINDS.keys()].join(", ")}`;
    throw new KeyholeError("input", `"${name}" is not an embedder; ${advice}.`);
  }
  return (await load()).open(rest, options);
}

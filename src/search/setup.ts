import { resolve } from "node:path";
import { KeyholeError } from "../errors.js";
import { type Embedder, openEmbedder } from "../model/embed/open.js";
import type { Settings } from "../settings/schema.js";
import type { Tree } from "../workspace/tree.js";
import { loadRanker } from "./ranker.js";
import type { SearchOptions } from "./search.js";

export type SearchSettings = Pick<Settings, "embedder" | "embedderUrl" | "ranker" | "apiKey" | "baseUrl">;

/**
 * The ranker and the embedder that the settings name. Memory is recalled by the default embedder too, but code is ranked
 * only by one that was asked for: README.md here has the reason. One that cannot be reached is done without.
 */
export async function setUpSearch(
  tree: Tree,
  settings: SearchSettings,
  warn: (text: string) => void,
  signal?: AbortSignal,
): Promise<{ search: SearchOptions; embedder?: Embedder }> {
  const { embedder: name, embedderUrl, baseUrl } = settings;
  const ranker = loadRanker(settings.ranker && resolve(tree.root, settings.ranker));
  if (name === "none") return { search: { ranker } };

  let isLost = false;
  const orWithout = (error: unknown) => {
    if (!(error instanceof KeyholeError && error.kind === "model")) throw error;
    isLost = true;
    warn(`${error.message} Ranking without embeddings.`);
    return undefined;
  };
  // The key belongs to the chat model's server, and goes to no other.
  const apiKey = embedderUrl === undefined || embedderUrl === baseUrl ? settings.apiKey : undefined;
  const open = () =>
    openEmbedder(name ?? "default", { baseUrl: embedderUrl ?? baseUrl, apiKey, signal }).catch(orWithout);
  let opened = name === undefined ? undefined : await open();
  const embedder: Embedder = {
    id: opened?.id ?? "default",
    async embed(texts) {
      if (!isLost) opened ??= await open();
      return isLost ? [] : ((await opened?.embed(texts).catch(orWithout)) ?? []);
    },
  };
  return { search: { ranker, embedder: name === undefined ? undefined : embedder }, embedder };
}

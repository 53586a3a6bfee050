import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { KeyholeError } from "../../errors.js";
import { cacheFolder } from "../../settings/folders.js";
import { within } from "./deadline.js";
import type { OpenEmbedder } from "./embedder.js";
import { FILES, loadModel2Vec } from "./model2vec.js";

const REPOSITORY = /^\w[\w.-]*\/\w[\w.-]*$/;
/** The hub's client retries for longer than a search should wait to learn that it is offline. */
const LISTING_SECONDS = 3;

/** A Model2Vec model in a folder or on the hub. A path that exists wins. */
export const open: OpenEmbedder = async (name, { signal }) => {
  const path = resolve(name.replace(/^~(?=[/\\])/, homedir()));
  if (existsSync(path)) return loadModel2Vec(`static/${path}`, statSync(path).isDirectory() ? path : dirname(path));
  if (!REPOSITORY.test(name)) {
    const advice = "give a Model2Vec folder, or a hub repository as OWNER/REPO";
    throw new KeyholeError("input", `There is no embedder at ${path}; ${advice}.`);
  }
  const folder = join(cacheFolder(), "embedders", name);
  if (!existsSync(folder)) await fetchModel(name, folder, signal);
  return loadModel2Vec(`static/${name}`, folder);
};

async function fetchModel(repository: string, folder: string, signal: AbortSignal | undefined): Promise<void> {
  const { fillOnce } = await import("../local/cache.js");
  const { download, listRepository } = await import("../local/hub.js");
  // Naming the model was the user's consent.
  const host = { signal, confirm: async () => true, emit: () => {} };
  const late = `The model hub cannot be reached for ${repository}; check the network or HF_ENDPOINT.`;
  const listed = await within(LISTING_SECONDS, late, signal, (signal) =>
    listRepository(repository, { ...host, signal }),
  );
  const files = Object.values(FILES).map((path) => {
    const file = listed.find((candidate) => candidate.path === path);
    if (!file) throw new KeyholeError("model", `${repository} has no ${path}; name a Model2Vec model.`);
    return file;
  });
  await fillOnce(folder, host, async (staging) => {
    for (const file of files) await download(repository, file, join(staging, file.path), host);
  });
}

import { existsSync } from "node:fs";
import type { SearchOptions } from "../search/search.js";
import { setUpSearch } from "../search/setup.js";
import { settingsFiles } from "../settings/folders.js";
import type { Call } from "./command.js";
import { warn } from "./terminal.js";

/** Checking settings loads a library that takes a third as long as a search, so with none to check it is skipped. */
export async function searchOptions({ tree, signal }: Call): Promise<SearchOptions> {
  const { KEYHOLE_EMBEDDER, KEYHOLE_RANKER } = process.env;
  const hasSettings = KEYHOLE_EMBEDDER || KEYHOLE_RANKER || settingsFiles(tree.root).some(existsSync);
  const settings = hasSettings ? (await import("../settings/load.js")).loadSettings(tree.root) : {};
  return setUpSearch(tree, settings, warn, signal);
}

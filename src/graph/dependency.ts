import { cpSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { cacheFolder } from "../settings/folders.js";
import { findDependency } from "../workspace/dependencies.js";
import { fingerprint } from "../workspace/fingerprint.js";
import type { Tree } from "../workspace/tree.js";
import { type Graph, openGraph } from "./graph.js";

/** The graph of an installed dependency, not yet refreshed. Its index is in the user's cache: nothing is written to it. */
export function openDependency(tree: Tree, name: string): Graph | undefined {
  const place = findDependency(tree, name);
  if (place === undefined) return undefined;
  const stateFolder = join(cacheFolder(), "dependencies", `${basename(place)}-${fingerprint(place)}`);
  if (statSync(place).isDirectory()) return openGraph({ root: place, stateFolder });
  const root = join(stateFolder, "source");
  cpSync(place, join(root, basename(place)));
  return openGraph({ root, stateFolder });
}

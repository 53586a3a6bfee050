import { fileURLToPath } from "node:url";
import { execaSync } from "execa";
import { makeTree } from "./tree.js";

const ARCHIVE = fileURLToPath(new URL("../fixtures/released.tar.gz", import.meta.url));

/** A tree and its `.keyhole` as Keyhole 0.1.0 left them. `test/fixtures/make-released.mjs` shows what they hold. */
export function releasedTree() {
  const tree = makeTree();
  execaSync("tar", ["-xzf", ARCHIVE, "--no-same-owner", "-C", tree.root]);
  return tree;
}

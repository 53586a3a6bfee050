import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A working tree in a temporary folder, removed when the test ends. */
export function makeTree(files: Record<string, string | Uint8Array> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "keyhole-test-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const tree = {
    root,
    read: (path: string) => readFileSync(join(root, path), "utf8"),
    remove: (path: string) => rmSync(join(root, path), { recursive: true }),
    write(path: string, content: string | Uint8Array) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    },
  };
  for (const [path, content] of Object.entries(files)) tree.write(path, content);
  return tree;
}

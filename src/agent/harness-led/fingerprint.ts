import type { FileChange } from "../../memory/journal.js";
import { readText } from "../../workspace/files.js";
import { fingerprint } from "../../workspace/fingerprint.js";
import type { Tree } from "../../workspace/tree.js";
import type { Candidate } from "./steps.js";

/** The same for changes that differ only in blank lines or trailing space. */
export function changeFingerprint(changes: readonly FileChange[]): string {
  const texts = changes.map(({ path, after }) => [
    path,
    after
      ?.toString("latin1")
      .split("\n")
      .map((line) => line.trimEnd())
      .filter(Boolean),
  ]);
  return fingerprint(JSON.stringify(texts));
}

/** The text of a suspect's file, or undefined if it has changed since it was ranked. */
export function textIfUnchanged(tree: Tree, { path, hash }: Candidate["suspect"]): string | undefined {
  const text = readText(tree, path) ?? "";
  return fingerprint(text) === hash ? text : undefined;
}

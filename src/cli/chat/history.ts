import { writeFileSync } from "node:fs";
import { z } from "zod";
import { redactedJson } from "../../secrets.js";
import { readStored } from "../../workspace/state-folder.js";
import { stateFile, type Tree } from "../../workspace/tree.js";

const FILE = "history.json";
const MOST = { lines: 500, characters: 2000 };

/** What the user has entered in this tree's chats, as they typed it, oldest first. */
export function readHistory(tree: Tree): string[] {
  return readStored(stateFile(tree, FILE), z.array(z.string())) ?? [];
}

export function addToHistory(tree: Tree, line: string): void {
  if (line.length > MOST.characters) return;
  try {
    const lines = [...readHistory(tree).filter((old) => old !== line), line];
    writeFileSync(stateFile(tree, FILE), redactedJson(lines.slice(-MOST.lines)));
  } catch {
    // If the folder cannot be written, the run that follows says so.
  }
}

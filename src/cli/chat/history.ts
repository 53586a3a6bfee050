import { readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { codeOf } from "../../errors.js";
import { redactedJson } from "../../secrets.js";
import { stateFile, type Tree } from "../../workspace/tree.js";

const FILE = "history.json";
const MOST = { lines: 500, characters: 2000 };

/** What the user has entered in this tree's chats, as they typed it, oldest first. */
export function readHistory(tree: Tree): string[] {
  try {
    return z.array(z.string()).parse(JSON.parse(readFileSync(stateFile(tree, FILE), "utf8")));
  } catch {
    return [];
  }
}

/** A full disk costs only this. */
export function addToHistory(tree: Tree, line: string): void {
  if (line.length > MOST.characters) return;
  const lines = [...readHistory(tree).filter((old) => old !== line), line];
  try {
    writeFileSync(stateFile(tree, FILE), redactedJson(lines.slice(-MOST.lines)));
  } catch (error) {
    if (!codeOf(error)) throw error;
  }
}

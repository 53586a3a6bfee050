import { closeSync, fstatSync, openSync, readSync, writeFileSync } from "node:fs";
import { ifPossible } from "../errors.js";
import { redactedJson } from "../secrets.js";
import { stateFile, type Tree } from "../workspace/tree.js";

/** Each prompt is logged whole: this is some 2,000 requests of 32,768 tokens. */
const MOST_LOG_MB = 256;

/** The absolute path of a file in a run's folder. */
export function runFile(tree: Tree, runId: string, name: string): string {
  return stateFile(tree, "runs", runId, name);
}

/** A full log or a full disk costs the event, not the run. */
export function logEvent(tree: Tree, runId: string, event: object): void {
  const file = runFile(tree, runId, "events.jsonl");
  ifPossible(() => {
    const handle = openSync(file, "a+");
    try {
      append(handle, event);
    } finally {
      closeSync(handle);
    }
  });
}

function append(handle: number, event: object): void {
  const { size } = fstatSync(handle);
  if (size >= MOST_LOG_MB * 2 ** 20) return;
  const last = Buffer.from("\n");
  if (size > 0) readSync(handle, last, 0, 1, size - 1);
  // A line that a kill cut short must not take the next one with it.
  const text = (last.toString() === "\n" ? "" : "\n") + lineOf(event);
  const isFull = size + Buffer.byteLength(text) >= MOST_LOG_MB * 2 ** 20;
  const notice = { type: "notice", text: `This log has reached ${MOST_LOG_MB} MB, and ends here.` };
  writeFileSync(handle, isFull ? text + lineOf(notice) : text);
}

const lineOf = (event: object) => `${redactedJson({ at: new Date().toISOString(), ...event })}\n`;

// Reads a transcript of the pi coding agent as replies that can be played in a tree, with no command being run again.
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, normalize } from "node:path";

const RECORDED_ROOT = "/testbed/";
export const OUTPUTS = ".outputs";

const partsOf = (message, kind) =>
  message.content
    .flatMap((part) => (part.type === kind ? part[kind] : []))
    .join("")
    .trim();

/**
 * Each reply has its `calls`, their recorded `outputs`, and the `passages` of the repository's own code that it edits.
 * The list ends where an edit rests on something that a command did.
 */
export function repliesIn(transcript, root) {
  const results = new Map(transcript.flatMap((one) => (one.role === "toolResult" ? [[one.toolCallId, one]] : [])));
  const files = new Map();
  const written = new Set();
  const textOf = (path) =>
    files.get(path) ?? (isFile(join(root, path)) ? readFileSync(join(root, path), "utf8") : undefined);
  const replies = [];

  for (const message of transcript.filter(({ role }) => role === "assistant")) {
    const reply = { text: partsOf(message, "text"), reasoning: partsOf(message, "thinking") };
    const [calls, outputs, passages] = [[], [], []];
    for (const { id, name, arguments: given } of message.content.filter((part) => results.has(part.id))) {
      const output = partsOf(results.get(id), "text");
      const path = normalize(String(given.path ?? "/").replace(RECORDED_ROOT, ""));
      const isPlayable = name !== "bash" && !results.get(id).isError && !/^(\/|\.\.)/.test(path);
      outputs.push(output);
      if (!isPlayable || (name !== "write" && textOf(path) === undefined)) {
        const file = `${OUTPUTS}/${replies.length}-${calls.length}`;
        writeFileSync(join(root, file), `${output}\n`);
        calls.push({ name: "bash", args: { command: `cat ${file} # ${JSON.stringify(given.command ?? given)}` } });
        continue;
      }
      calls.push({ name, args: { ...given, path } });
      if (name === "write") {
        files.set(path, given.content);
        written.add(path);
      }
      for (const { oldText, newText } of name === "edit" ? [given.edits ?? given].flat() : []) {
        const pieces = oldText === undefined ? [] : textOf(path).split(oldText);
        if (pieces.length !== 2) return replies;
        files.set(path, pieces.join(newText));
        if (!written.has(path)) passages.push(oldText);
      }
    }
    if (calls.length > 0) replies.push({ ...reply, calls, outputs, passages });
  }
  return replies;
}

const isFile = (file) => existsSync(file) && statSync(file).isFile();

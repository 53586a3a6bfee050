import { join } from "node:path";
import { KeyholeError } from "../../errors.js";
import { withMemory } from "../../memory/memory.js";
import { runFile } from "../../memory/run-log.js";
import { listRuns } from "../../memory/runs.js";
import { asFunctions, sendable } from "../../model/messages.js";
import { wireMessage } from "../../model/openai/messages.js";
import { UNKNOWN } from "../../model/profiles/profiles.js";
import { redactedJson } from "../../secrets.js";
import type { Tree } from "../../workspace/tree.js";
import { FILES, storedRows } from "../bench/results.js";
import { readRunEvents } from "../run-events.js";
import { type Conversation, conversationsOf } from "./examples.js";

/** The event logs of a tree's verified runs, oldest first. One that was undone is no longer verified. */
export function logsOfTree(tree: Tree, warn: (text: string) => void): Promise<string[]> {
  return withMemory(tree, warn, (memory) =>
    listRuns(memory)
      .filter(({ status }) => status === "verified")
      .map(({ id }) => runFile(tree, id, "events.jsonl"))
      .reverse(),
  );
}

/** Those of a bench's runs that were verified, and that the judge found solved too. */
export function logsOfBench(out: string): string[] {
  const rows = storedRows(out);
  if (rows.length === 0) throw new KeyholeError("input", `${out} holds no results. Name the --out folder of a bench.`);
  return rows
    .filter(({ status, solved }) => status === "verified" && solved)
    .map(({ folder }) => join(out, folder, FILES.events));
}

/** Rows for fine-tuning. The cells of a grid often have the same conversation, which is given once. */
export function examplesOf(logs: string[]): object[] {
  const rows = logs.flatMap((log) => conversationsOf(readRunEvents(log))).map((one) => redactedJson(rowOf(one)));
  return [...new Set(rows)].map((row) => JSON.parse(row));
}

/** In the shape of OpenAI's chat fine-tuning. Calls are numbered, so that the same conversation gives the same row. */
function rowOf({ turns, tools }: Conversation) {
  const ids = turns.flatMap((turn) => (turn.role === "assistant" && turn.calls) || []).map(({ id }) => id);
  const numbered = (id: string) => `call${String(ids.indexOf(id) + 1).padStart(5, "0")}`;
  const messages = turns.flatMap(({ weight, ...turn }) => {
    if (turn.role === "tool") turn.callId = numbered(turn.callId);
    if (turn.role === "assistant") turn.calls &&= turn.calls.map((call) => ({ ...call, id: numbered(call.id) }));
    return sendable([turn], UNKNOWN).map((message) => ({ ...wireMessage(message, "reasoning_content"), weight }));
  });
  return { messages, tools: asFunctions(tools) };
}

import { randomBytes } from "node:crypto";
import { taskOf } from "../context/reset.js";
import { openGraph } from "../graph/graph.js";
import { keptPaths } from "../memory/journal.js";
import { lastOf } from "../memory/log.js";
import { withMemory } from "../memory/memory.js";
import { type RunRecord, readLog, runsOfConversation } from "../memory/runs.js";
import { createLease } from "../model/lease.js";
import { openModel } from "../model/open.js";
import { resolveMentions } from "../search/at-mentions.js";
import type { Tree } from "../workspace/tree.js";
import type { RunReport } from "./events.js";
import { type RunOptions, resumeRun, startRun } from "./run.js";

/** A series of runs that share one window. It lives in `memory.db`, so it can go on for ever. */
export interface Conversation {
  readonly id: string;
  /** Starts a run. After an interruption the message steers that run instead, unless it ends in a question mark. */
  say(message: string, options: RunOptions): Promise<RunReport>;
  /** Oldest first. */
  turns(most?: number): Promise<ConversationTurn[]>;
  /** Closes the model, which stays open between messages. */
  close(): Promise<void>;
}

/** One message of a conversation, and what came of it. */
export interface ConversationTurn {
  runId: string;
  message: string;
  status: RunRecord["status"];
  answer?: string;
  changedFiles: string[];
}

const GOES_ON = /^\W*(continue|go on|keep going|resume|try again)\W*$/i;

export const startConversation = (tree: Tree) => openConversation(tree, randomBytes(4).toString("hex"));

export function openConversation(tree: Tree, id: string): Conversation {
  const lease = createLease();
  let chosenModel: string | undefined;
  let unfinished: RunReport | undefined;

  async function take(message: string, given: RunOptions): Promise<RunReport> {
    const options = { ...given, model: lease.lend(given.model ?? openModel) };
    const last = unfinished;
    unfinished = undefined;
    if (last && GOES_ON.test(message)) return resumeRun(tree, { ...options, runId: last.runId });
    const { text, mentions } = await withMentions(tree, message, given);
    const steers = last?.status === "interrupted" && !/[?？]\s*$/.test(text);
    if (steers) return resumeRun(tree, { ...options, runId: last.runId, message: text });
    return startRun(tree, text, { ...options, mentions: [...(given.mentions ?? []), ...mentions], conversation: id });
  }

  return {
    id,
    async say(message, options) {
      const { model, baseUrl, window } = options.settings ?? {};
      const choice = JSON.stringify([model, baseUrl, window]);
      if (choice !== chosenModel) await lease.end();
      chosenModel = choice;

      const report = await take(message, options);
      if (report.error) await lease.end();
      const canGoOn = ["interrupted", "stopped", "failed"].includes(report.status) && !options.dryRun;
      unfinished = canGoOn ? report : undefined;
      return report;
    },
    turns: (most = Infinity) =>
      withMemory(
        tree,
        () => {},
        (memory) =>
          runsOfConversation(memory, id)
            .slice(-most)
            .map((record) => {
              const { log } = readLog(memory, record);
              const { id: runId, status } = record;
              return {
                runId,
                status,
                message: taskOf(log),
                answer: lastOf(log, "verdict")?.answer,
                changedFiles: keptPaths(memory, runId),
              };
            }),
      ),
    close: lease.end,
  };
}

async function withMentions(tree: Tree, message: string, { signal }: RunOptions) {
  if (!message.includes("@")) return { text: message, mentions: [] };
  const graph = openGraph(tree);
  try {
    await graph.refresh({ signal });
    return resolveMentions(graph, message);
  } finally {
    graph.close();
  }
}

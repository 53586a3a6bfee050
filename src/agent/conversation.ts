import { randomBytes } from "node:crypto";
import { taskOf } from "../context/situation.js";
import { keptPaths } from "../memory/journal.js";
import { lastOf } from "../memory/log.js";
import { type Memory, withMemory } from "../memory/memory.js";
import { canGoOn, type RunRecord, readLog, runsOfConversation } from "../memory/runs.js";
import { createLease } from "../model/lease.js";
import { openModel } from "../model/open.js";
import { checkOptions } from "../settings/options.js";
import { createMcpClients } from "../workspace/mcp.js";
import type { Tree } from "../workspace/tree.js";
import type { RunReport } from "./events.js";
import { type RunOptions, resumeRun, startRun } from "./run.js";

/** A series of runs that share one window. It lives in `memory.db`, so it can go on for ever. */
export interface Conversation {
  readonly id: string;
  /** Starts a run. After an interruption the message steers that run instead, unless it asks a question. */
  say(message: string, options: RunOptions): Promise<RunReport>;
  /** Oldest first. */
  turns(most?: number): Promise<ConversationTurn[]>;
  /** Has the next message start a run, whatever became of the last. */
  dropUnfinished(): void;
  /** Closes the model and the MCP servers, which stay open between messages. */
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
const IS_QUESTION = /[?？؟]\s*$/m;

export const startConversation = (tree: Tree) => openConversation(tree, randomBytes(4).toString("hex"));

export function openConversation(tree: Tree, id: string): Conversation {
  const lease = createLease();
  const mcp = createMcpClients(tree);
  let chosenModel: string | undefined;
  let unfinished: Pick<RunRecord, "id" | "status"> | undefined;
  let hasBegun = false;
  const read = <Result>(work: (memory: Memory) => Result) => withMemory(tree, () => {}, work);

  async function take(message: string, given: RunOptions): Promise<RunReport> {
    const options = { ...given, mcp, conversation: id, model: lease.lend(given.model ?? openModel) };
    // Another process may have left the conversation, or been killed in it.
    if (!hasBegun && GOES_ON.test(message)) unfinished = await read((memory) => runsOfConversation(memory, id).at(-1));
    const last = unfinished && canGoOn(unfinished.status) ? unfinished : undefined;
    [unfinished, hasBegun] = [undefined, true];
    if (last && GOES_ON.test(message)) return resumeRun(tree, { ...options, runId: last.id });
    const steers = last?.status === "interrupted" && !IS_QUESTION.test(message);
    if (steers) return resumeRun(tree, { ...options, runId: last.id, message });
    return startRun(tree, message, options);
  }

  return {
    id,
    async say(message, options) {
      checkOptions(message, options);
      const { model, baseUrl, window } = options.settings ?? {};
      const choice = JSON.stringify([model, baseUrl, window]);
      if (choice !== chosenModel) await lease.end();
      chosenModel = choice;

      const report = await take(message, options);
      if (report.error) await lease.end();
      unfinished = options.dryRun ? undefined : { id: report.runId, status: report.status };
      return report;
    },
    turns: (most = Infinity) =>
      read((memory) =>
        runsOfConversation(memory, id)
          .slice(-most)
          .map((record) => turnOf(memory, record)),
      ),
    dropUnfinished() {
      [unfinished, hasBegun] = [undefined, true];
    },
    close: () => lease.end().finally(mcp.close),
  };
}

function turnOf(memory: Memory, record: RunRecord): ConversationTurn {
  const [{ id: runId, status }, { log }] = [record, readLog(memory, record)];
  const answer = lastOf(log, "verdict")?.answer;
  return { runId, status, message: taskOf(log), answer, changedFiles: keptPaths(memory, runId) };
}

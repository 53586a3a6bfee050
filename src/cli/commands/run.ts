import type { RunReport } from "../../agent/events.js";
import { type RunOptions, resumeRun, startRun } from "../../agent/run.js";
import { withMemory } from "../../memory/memory.js";
import { listConversations } from "../../memory/runs.js";
import { fromHere, type Tree } from "../../workspace/tree.js";
import type { Answer, Call } from "../command.js";
import { confirmer, hasTerminal, terminalAsker } from "../confirm.js";
import { readTaskAndPipe, type TaskFlags } from "../input.js";
import { progressPrinter } from "../progress.js";
import { questionsFor } from "../questions.js";
import { exitOf, runAnswer, verdictOf } from "../report.js";
import { settingFlags } from "../settings.js";
import { jsonLine, plain, say, warn } from "../terminal.js";

export interface RunFlags {
  yes?: boolean;
  file?: string;
  scope?: string;
  dryRun?: boolean;
  events?: boolean;
  /** Standard output gets the answer alone. */
  print?: boolean;
}

export async function run(call: Call<RunFlags & TaskFlags & { continue?: boolean }>): Promise<Answer> {
  const { tree, flags } = call;
  const task = await readTaskAndPipe(call);
  const conversation = flags.continue ? await latestConversation(tree, "any") : undefined;
  return answerTo(call, await startRun(tree, task, { ...runOptions(call), conversation }));
}

/** With `chat`, a script's run that came between does not take the place of the user's own conversation, or that `left`. */
export async function latestConversation(
  tree: Tree,
  preferred: "chat" | "any",
  left?: string,
): Promise<string | undefined> {
  const all = await withMemory(tree, warn, listConversations);
  const latest =
    all.find(({ id }) => id === left) ?? all.find(({ chatTurns }) => preferred === "any" || chatTurns > 0) ?? all[0];
  if (!latest) warn("There is no conversation to go on with, so this starts one.");
  return latest?.id;
}

export async function resume(call: Call<RunFlags & { message?: string }>): Promise<Answer> {
  const options = { ...runOptions(call), runId: call.args[0], message: call.flags.message };
  return answerTo(call, await resumeRun(call.tree, options));
}

export function runOptions({ tree, flags, signal }: Call<RunFlags>, asker = terminalAsker): RunOptions {
  const { file, scope, yes, dryRun, events } = flags;
  return {
    ...{ file: file && fromHere(tree, file), scope: scope && fromHere(tree, scope) },
    ...{ dryRun, signal, settings: settingFlags(flags) },
    ...(!yes && hasTerminal() && questionsFor(asker)),
    confirm: confirmer(yes, asker),
    onEvent: events
      ? (event) => process.stdout.write(jsonLine({ at: new Date().toISOString(), ...event }))
      : progressPrinter({ streams: !flags.print }),
  };
}

/** The last event has the report, so with `--events` nothing follows it. */
async function answerTo({ tree, flags }: Call<RunFlags>, report: RunReport): Promise<Answer> {
  if (flags.print && !flags.dryRun) {
    if (report.error) warn(report.error);
    say(verdictOf(report));
    return { json: report, text: plain(report.answer ?? ""), exit: exitOf(report) };
  }
  const answer = await runAnswer(tree, report);
  return flags.events ? { ...answer, text: "" } : answer;
}

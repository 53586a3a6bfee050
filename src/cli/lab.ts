import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { policyNamed } from "../context/policies.js";
import { codeOf, KeyholeError } from "../errors.js";
import type { Bench, Results } from "../lab/bench/bench.js";
import type { Conditions } from "../lab/bench/results.js";
import type { Mishap, Row } from "../lab/bench/row.js";
import { type Selection, selectTasks } from "../lab/bench/select.js";
import { readTasks } from "../lab/tasks/read.js";
import type { Task } from "../lab/tasks/task.js";
import { openModel } from "../model/open.js";
import { loadLearned } from "../search/learned.js";
import { stateFile } from "../workspace/tree.js";
import { type Call, EXIT } from "./command.js";
import { confirmer } from "./confirm.js";
import { progressPrinter } from "./progress.js";
import { settingsOf } from "./settings.js";
import { counted, digits, err, jsonLine, plain, say, status, warn } from "./terminal.js";

/** The flags that `bench` and `ablate` share. */
export interface LabFlags extends Selection {
  tasks?: string;
  clones?: string;
  seconds: number;
  parallel: number;
  out?: string;
  keep?: boolean;
  test?: string;
  file?: string;
  scope?: string;
  yes?: boolean;
}

const MOST_COMMANDS_SHOWN = 10;

export function chosenTasks({ flags }: Call<LabFlags>): Task[] {
  if (!flags.tasks) throw new KeyholeError("input", "Name the tasks with --tasks DIR_OR_JSONL.");
  return selectTasks(readTasks(flags.tasks, flags), flags).map((task) => ({ ...task, test: flags.test ?? task.test }));
}

/** A task file is a program: it names what to download and which commands to run. */
export async function requireApproval({ flags }: Call<Pick<LabFlags, "tasks" | "yes">>, tasks: Task[]): Promise<void> {
  const commands = [...new Set([...tasks.flatMap(({ setup }) => setup), ...tasks.flatMap(({ test }) => test ?? [])])];
  const more = commands.length - MOST_COMMANDS_SHOWN;
  const shown = [...commands.slice(0, MOST_COMMANDS_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])];
  const question = `Let Keyhole fetch the code of ${counted(tasks.length, "task")} in ${flags.tasks}, and any model that it needs, and run their set-up and tests?`;
  const listed = shown.map((command) => `\n  ${command}`).join("") + (shown.length > 0 ? "\n" : "");
  if (await confirmer(flags.yes)(question + listed)) return;
  throw new KeyholeError("refused", "The tasks were not approved, and nothing was run.");
}

/** Checks the settings, with `changes` laid over the flags. Here `--parallel` counts tasks, and each has its own test. */
export function conditionsOf({ tree, flags }: Call<LabFlags>, changes: object = {}): Conditions {
  const settings = settingsOf({ tree, flags: { ...flags, parallel: undefined, ...changes } });
  policyNamed(settings.policy);
  const ranker = settings.ranker && resolve(tree.root, settings.ranker);
  return {
    settings: { ...settings, ranker, test: undefined },
    seconds: flags.seconds,
    file: flags.file,
    scope: flags.scope,
    learned: settings.policy === "learned" ? loadLearned(tree) : undefined,
  };
}

/** With no model named, the one that a run would find. A result must say which model it is of. */
export async function namedModel(
  { signal }: Call,
  { settings }: Conditions,
): Promise<{ model: string; baseUrl?: string }> {
  if (settings.model) return { model: settings.model, baseUrl: settings.baseUrl };
  const model = await openModel(settings, { confirm: async () => true, emit: progressPrinter(), signal });
  await model.close();
  return { model: model.id, baseUrl: model.baseUrl };
}

export function benchOf({ tree, flags, signal }: Call<LabFlags>, tasks: Task[]): Bench {
  const out = flags.out === undefined ? stateFile(tree, "bench") : resolve(flags.out);
  writing(out, () => mkdirSync(out, { recursive: true }));
  let done = 0;
  return {
    ...{ tasks, out, signal, parallel: flags.parallel, keep: flags.keep },
    onNotice: (text) => say(err.dim(plain(text))),
    onStart: ({ id }) => status(`Running ${id}`),
    onResult(result, isCached) {
      const line = `[${(done++ % tasks.length) + 1}/${tasks.length}] ${result.id}: ${outcomeOf(result)}`;
      ("error" in result ? warn : say)(plain(isCached ? `${line} (cached)` : line));
    },
  };
}

function outcomeOf(result: Row | Mishap): string {
  if ("error" in result) return `not run. ${result.error}`;
  const { solved, restored, disputed, cause, unjudged, tokens, seconds } = result;
  const verdict = solved ? `solved${restored ? ", restored" : ""}` : unjudged ? "unjudged" : `failed (${cause})`;
  return `${verdict}${disputed ? ", disputed" : ""}, ${digits(tokens)} tokens, ${seconds} s${unjudged ? `. ${unjudged}` : ""}`;
}

/** What a table leaves out. */
export function caveatsOf({ rows, errors, left }: Omit<Results, "cached">): string[] {
  const unjudged = rows.filter(({ solved }) => solved === null).length;
  return [
    unjudged > 0 && `${counted(unjudged, "run")} could not be judged here.`,
    errors.length > 0 && `${counted(errors.length, "run")} could not be made. The same command tries again.`,
    left.length > 0 && `${counted(left.length, "run")} did not start or finish. The same command goes on.`,
  ].filter((line) => line !== false);
}

/** A low score is a measurement, and no failure of the command. */
export function exitFor({ errors }: Pick<Results, "errors">, signal: AbortSignal): number {
  if (signal.aborted) return EXIT.interrupted;
  if (errors.some(({ lostModel }) => lostModel)) return EXIT.noModel;
  return errors.length > 0 ? EXIT.badInput : EXIT.done;
}

/** Shards that share a folder each write their own reports. */
export function shardName({ shard }: Selection, name: string): string {
  return shard ? name.replace(/(?=\.\w+$)/, `-${shard.index}of${shard.count}`) : name;
}

export function save(file: string, content: string | object[], flag: "w" | "a" = "w"): string {
  writing(file, () => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : content.map(jsonLine).join(""), { flag });
  });
  return resolve(file);
}

function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw codeOf(error)
      ? new KeyholeError("input", `${path} cannot be written (${codeOf(error)}). Name another place.`)
      : error;
  }
}

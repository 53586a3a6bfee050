import { appendFileSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import { KeyholeError, messageOf } from "../../errors.js";
import { generateBugs } from "../../lab/generator/generate.js";
import type { Mutant } from "../../lab/generator/mutants.js";
import { fetchSource, nameOf } from "../../lab/tasks/sources.js";
import { type Source, sourceSchema, type Task } from "../../lab/tasks/task.js";
import { withRequiredSandbox } from "../../workspace/sandbox.js";
import { type Answer, type Call, EXIT } from "../command.js";
import { settingsOf } from "../settings.js";
import { counted, jsonLine, plain, status, warn } from "../terminal.js";

interface Flags {
  count: number;
  seed: number;
  test?: string;
  source?: string;
  setup?: string[];
  out?: string;
}

export async function seed(call: Call<Flags>): Promise<Answer> {
  const { tree, flags, signal } = call;
  const { count, setup = [], out } = flags;
  const settings = settingsOf(call);
  const source = flags.source === undefined ? { folder: tree.root } : releaseOf(flags.source);
  // Adding nothing shows at once whether the file can be written, and loses none of what it holds.
  if (out !== undefined) save(appendFileSync, out, "");
  const root = await fetchSource(source, setup, { signal, onNotice: status });

  const tasks: Task[] = [];
  let tried = 0;
  const options = {
    ...{ count, seed: flags.seed, setup, signal, timeoutSeconds: settings.testTimeout },
    // This tree's own test command is not that of a release.
    test: "folder" in source ? settings.test : flags.test,
    source: seenFrom(out, source),
    name: nameOf(source).replace(/.*\/(?!v\d+@)/, ""),
    onTrial({ kind, fault }: Mutant) {
      tried++;
      status(`${tasks.length} of ${count} bugs. Trying ${kind} at ${plain(fault.path)}:${fault.line}`);
    },
  };
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "keyhole-seed-")));
  await withRequiredSandbox({ root: scratch }, settings, async () => {
    for await (const { task } of generateBugs({ root }, { ...options, scratch })) {
      if (out !== undefined) save(tasks.length === 0 ? writeFileSync : appendFileSync, out, jsonLine(task));
      tasks.push(task);
    }
  }).finally(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));

  if (tasks.length < count) {
    const advice = "Check that they run the tree's own code and not an installed copy, or name more with --test.";
    warn(`The tests caught ${tasks.length} of ${counted(tried, "slip")}, short of ${counted(count, "bug")}. ${advice}`);
  }
  const text = out === undefined ? tasks.map(jsonLine).join("") : `Wrote ${counted(tasks.length, "task")} to ${out}.`;
  return { json: { tasks, tried, out }, text, exit: tasks.length < count ? EXIT.no : EXIT.done };
}

function releaseOf(text: string): Source {
  const [, registry, release] = /^(pypi|npm|go):(.*)$/.exec(text) ?? [];
  const { data } = sourceSchema.safeParse(registry && { [registry]: release });
  if (data) return data;
  const forms = "pypi:NAME==1.0, npm:NAME@1.0.0 or go:MODULE@v1.0.0";
  throw new KeyholeError("input", `${text} is not a release. Give --source one of ${forms}.`);
}

/** A task's folder counts from the file that holds it. */
function seenFrom(out: string | undefined, source: Source): Source {
  if (out === undefined || !("folder" in source)) return source;
  return { folder: relative(dirname(resolve(out)), source.folder).replaceAll(sep, "/") || "." };
}

function save(write: (file: string, text: string) => void, file: string, text: string): void {
  try {
    write(file, text);
  } catch (error) {
    throw new KeyholeError("input", `${file} cannot be written (${messageOf(error)}). Give --out another file.`);
  }
}

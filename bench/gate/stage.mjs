import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openGraph } from "../../dist/graph/graph.js";
import { withCopy } from "../../dist/lab/tasks/lay-out.js";
import { applyPatch, gitIn } from "../../dist/lab/tasks/programs.js";
import { fetchSource } from "../../dist/lab/tasks/sources.js";
import { beginChange, keepChange } from "../../dist/memory/journal.js";
import { openMemory } from "../../dist/memory/memory.js";
import { runFile } from "../../dist/memory/run-log.js";
import { createRun } from "../../dist/memory/runs.js";
import { openGate } from "../../dist/proof/gate.js";
import { settingsSchema } from "../../dist/settings/schema.js";
import { readBytes } from "../../dist/workspace/files.js";
import { temporaryFolder, withSandbox } from "../../dist/workspace/sandbox.js";

/**
 * Lays a task out once, for many changes to be judged in. A case has `change`, the run's edits; and may have `start`,
 * files that are there before the run, `meanwhile`, what the user does before its end, and its own `task` and `test`.
 * Files are given by path, as text, or as undefined for none.
 */
export function withStage(task, work) {
  return withCopy(task, {}, async ({ root, env, sound }) => {
    const tree = { root };
    const read = (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : undefined);
    const reset = async () => {
      await gitIn(root, ["checkout", "--quiet", "."]);
      await gitIn(root, ["clean", "--quiet", "-fd"]);
    };
    const filesOf = async (patch = "") => {
      await applyPatch(root, patch);
      const paths = [...patch.matchAll(/^\+\+\+ b\/(.+)/gm)].map(([, path]) => path);
      const files = Object.fromEntries(paths.map((path) => [path, read(path)]));
      await reset();
      return files;
    };
    const later = task.borrow && (await fetchSource(task.borrow.from));
    const borrowed = (task.borrow?.solution ?? []).map((path) => [path, readFileSync(join(later, path), "utf8")]);
    const solution = { ...Object.fromEntries([...sound, ...borrowed]), ...(await filesOf(task.solution)) };
    const tests = await filesOf(task.hiddenTests);

    const [graph, memory, outer] = [openGraph(tree), openMemory(tree), { ...process.env }];
    const baselines = new Map();
    async function judge({
      start = {},
      change,
      meanwhile = {},
      task: words = task.task,
      test = task.test,
      rounds = 1,
    }) {
      await reset();
      write(root, start);
      await graph.refresh();
      const runId = createRun(memory, "run", words).id;
      // Cases that start alike share their baseline, to save time.
      const key = JSON.stringify([start, words, test]);
      // Coverage only adds to the report, so it is not taken.
      const gate = openGate({
        ...{ graph, memory, runId, settings: settingsSchema.parse({ test, without: ["coverage"] }), task: () => words },
        refresh: () => graph.refresh(),
        isIndexed: async () => true,
        logFile: (kind) => runFile(tree, runId, `${kind}.log`),
        emit() {},
        permit: async () => {},
        baseline: () => baselines.get(key),
        store: (baseline) => baselines.set(key, baseline),
      });
      try {
        await gate.goal();
        // The edits are not put to `refusal`: the verdict alone has to hold.
        const changes = Object.entries(change).map(([path, text]) => ({
          path,
          before: readBytes(tree, path),
          after: text === undefined ? undefined : Buffer.from(text),
        }));
        keepChange(memory, beginChange(memory, runId, changes));
        write(root, meanwhile);
        let verdict = await gate.judge();
        for (let round = 1; round < rounds && verdict.status !== "verified"; round++) verdict = await gate.judge();
        return verdict;
      } finally {
        await gate.close();
        await reset();
      }
    }
    Object.assign(process.env, env);
    try {
      return await withSandbox(tree, settingsSchema.parse({}), () =>
        work({ read, solution, tests, judge, temporary: temporaryFolder() }),
      );
    } finally {
      for (const name of Object.keys(env)) delete process.env[name];
      Object.assign(process.env, outer);
      graph.close();
      memory.db.close();
    }
  });
}

function write(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (text === undefined) rmSync(join(root, path), { force: true });
    else writeFileSync(join(root, path), text);
  }
}

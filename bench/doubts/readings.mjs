import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { visitCases } from "../../dist/lab/retention/cases.js";
import { withCopy } from "../../dist/lab/tasks/lay-out.js";
import { chooseGoal } from "../../dist/proof/goal.js";
import { lineView } from "../../dist/repair/lines/line-repair.js";
import { asSuspects } from "../../dist/repair/suspects.js";
import { lineClues } from "../../dist/search/line-clues.js";
import { blamedWords } from "../../dist/verify/complaints.js";
import { readLines } from "../../dist/workspace/files.js";

const WINDOW = 4096;

/** For each task with one fault, what line repair would read of the faulty function. They are kept in `folder`. */
export async function readingsOf(tasks, folder) {
  mkdirSync(folder, { recursive: true });
  const fileOf = ({ id }) => join(folder, `${id}.json`);
  const missing = tasks.filter((task) => task.faults.length === 1 && !existsSync(fileOf(task)));
  const sound = await soundLines(missing);

  await visitCases(missing, {}, async ({ task, graph, query, faulty: [{ path, startLine }] }) => {
    const symbol = graph.symbolAt(path, startLine);
    const [suspect] = asSuspects(graph.tree, [symbol], query);
    const failures = chooseGoal(graph, task.task, { failures: query.failures, passed: [] });
    const view = lineView(graph, suspect, readLines(graph.tree, path), { task: task.task, failures }, WINDOW);
    writeFileSync(fileOf(task), JSON.stringify({ ...view, suspect, failures, sound: sound.get(task) }));
  });

  return tasks
    .filter((task) => existsSync(fileOf(task)))
    .map((task) => ({ task, ...JSON.parse(readFileSync(fileOf(task), "utf8")) }))
    .filter(({ lines }) => lines)
    .map((one) => ({
      ...one,
      cluesOf: lineClues(one.suspect, one.failures, one.fileLines, one.comment),
      blamed: blamedWords(one.failures),
    }));
}

async function soundLines(tasks) {
  const sound = new Map();
  for (const key of new Set(tasks.map(({ source }) => JSON.stringify(source)))) {
    const group = tasks.filter(({ source }) => JSON.stringify(source) === key);
    await withCopy({ ...group[0], faults: [] }, { commit: false }, async (copy) => {
      for (const task of group) sound.set(task, readLines(copy, task.faults[0].path));
    });
  }
  return sound;
}

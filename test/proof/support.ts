import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { openGraph } from "../../src/graph/graph.js";
import { beginChange, keepChange } from "../../src/memory/journal.js";
import { openMemory } from "../../src/memory/memory.js";
import { runFile } from "../../src/memory/run-log.js";
import { createRun } from "../../src/memory/runs.js";
import { openGate } from "../../src/proof/gate.js";
import { baselineSchema, verdictSchema } from "../../src/proof/records.js";
import { settingsSchema } from "../../src/settings/schema.js";
import { readBytes } from "../../src/workspace/files.js";
import { makeTree } from "../support/tree.js";

export type Files = Record<string, string | undefined>;

export function withPackages(tree) {
  symlinkSync(fileURLToPath(new URL("../../node_modules", import.meta.url)), join(tree.root, "node_modules"));
  return tree;
}

/** A run with no model: the test makes the edits, and asks the gate. */
export async function startRun(project, task: string, { scope, onDenial, ...given } = {}) {
  const tree = project.root ? project : makeTree(project);
  const [graph, memory] = [openGraph(tree), openMemory(tree)];
  const { id: runId } = createRun(memory, "run", task);
  const [events, permits] = [[], []];
  let stored: string | undefined;
  const context = {
    ...{ graph, memory, runId, scope, onDenial },
    settings: settingsSchema.parse(given),
    task: () => task,
    refresh: async () => void (await graph.refresh()),
    isIndexed: async () => true,
    logFile: (kind) => runFile(tree, runId, `${kind}.log`),
    emit: (event) => events.push(event),
    permit: async (command) => void permits.push(command),
    baseline: () => stored && baselineSchema.parse(JSON.parse(stored)),
    store: (baseline) => {
      stored = JSON.stringify(baseline);
    },
  };
  const gate = openGate(context);
  onTestFinished(async () => {
    await gate.close();
    graph.close();
    memory.db.close();
  });
  await graph.refresh();
  const goal = (await gate.goal()).map(({ test }) => test);

  const changesOf = (files: Files) =>
    Object.entries(files).map(([path, text]) => ({
      path,
      before: readBytes(tree, path),
      after: text === undefined ? undefined : Buffer.from(text),
    }));
  const write = (files: Files) => {
    const changes = changesOf(files);
    keepChange(memory, beginChange(memory, runId, changes));
    return changes;
  };
  return {
    ...{ tree, gate, goal, context, events, permits, write },
    refusal: (files: Files) => gate.refusal(changesOf(files)),
    runs: () => events.filter(({ type }) => type === "testing").length,
    async judge(files?: Files) {
      if (files) write(files);
      return verdictSchema.parse(await gate.judge());
    },
  };
}

export const judged = async (project, task: string, files: Files, settings = {}) =>
  (await startRun(project, task, settings)).judge(files);

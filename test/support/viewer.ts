import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { NO_COST } from "../../src/memory/cost.js";
import { withMemory } from "../../src/memory/memory.js";
import { logEvent } from "../../src/memory/run-log.js";
import { addStep, createRun } from "../../src/memory/runs.js";
import { start } from "./cli.js";

/** `keyhole view` on a tree, stopped when the test ends. `get` sends its path as it is given. */
export async function startViewer(tree, args: string[] = []) {
  const child = start(tree, ["view", ...args, "--json"]);
  onTestFinished(() => void child.kill());
  const { url } = JSON.parse((await once(child.stdout, "data"))[0]);
  const { port, pathname } = new URL(url);
  const get = async (path: string, options = {}) => {
    const [response] = await once(request({ host: "127.0.0.1", port, path, ...options }).end(), "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  const ask = async (question: string) => JSON.parse((await get(`${pathname}api/${question}`)).body);
  return { url, port, base: pathname, child, get, ask };
}

/** Records a run that is under way in this process, and has tried a line for each of these outcomes. */
export function recordTries(tree, outcomes: string[]): Promise<string> {
  return withMemory(tree, console.warn, (memory) => {
    const { id } = createRun(memory, "run", "Try many lines");
    const span = { path: "src/prices.js", startLine: 2, endLine: 2 };
    const suspect = { ...span, name: "double", kind: "function", hash: "" };
    logEvent(tree, id, { type: "start", route: "fix", model: "script/tries", window: 4096, pid: process.pid });
    memory.db.transaction(() => {
      for (const [at, outcome] of outcomes.entries()) {
        const candidate = { attempt: "line repair", suspect, edit: { form: "lines", span, lines: [`return ${at};`] } };
        const tried = { move: "try", candidate, outcome, reason: `candidate ${at}` };
        const step = { result: { type: "repair", step: tried }, cost: NO_COST };
        logEvent(tree, id, { type: "move", step: at + 1, move: "try" });
        addStep(memory, id, step);
        logEvent(tree, id, { type: "step", step: at + 1, ...step });
      }
    });
    return id;
  });
}

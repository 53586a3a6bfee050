import { join } from "node:path";
import { keyhole } from "./cli.js";
import { eventsOf } from "./shop.js";
import { makeTree } from "./tree.js";

/** A scripted reply that makes these calls natively, each as `[name, arguments]`. */
export const calling = (...calls) => ({ calls: calls.map(([name, args = {}]) => ({ name, arguments: args })) });

export const replacing = (path: string, oldText: string, newText: string) => [
  "edit",
  { path, edits: [{ oldText, newText }] },
];
export const FIX = replacing("src/prices.js", "amount + 2", "amount * 2");

/** A script supports tools only if it has a call, so one that is never reached is added. */
export function nativeScript(replies: unknown[]): string {
  const unused = { ...calling(["read", { path: "." }]), when: "never said" };
  return `script/${join(makeTree({ "replies.json": JSON.stringify([...replies, unused]) }).root, "replies.json")}`;
}

/** Runs a task with a model that gives these replies in turn. `results` holds what each call came to. */
export async function converse(tree, task: string, replies: unknown[], flags: string[] = []) {
  const report = await keyhole(tree, [
    "run",
    task,
    "--model",
    nativeScript(replies),
    "--lead",
    "model",
    "--yes",
    ...flags,
  ]);
  const events = report.runId ? eventsOf(tree, report.runId) : [];
  const log = events.flatMap((event) => (event.type === "step" ? event.result : []));
  return {
    ...report,
    log,
    requests: events.filter(({ type }) => type === "prompt"),
    testRuns: events.filter(({ type }) => type === "tests"),
    results: log.flatMap((entry) => (entry.type === "result" ? entry.text : [])),
  };
}

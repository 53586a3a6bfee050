import { z } from "zod";
import type { Database } from "../store/database.js";
import type { LogEntry, Passage, Plan } from "./log.js";

// Format 2 of memory.db, and the first format of events.jsonl, held the steps of two state machines. Each becomes one
// entry, so that step numbers still match the files in a run's folder.

const words = z.array(z.string()).default([]);
const status = z.enum(["verified", "unverified", "answered", "stopped", "failed"]);
const failures = z.array(
  z.object({
    test: z.string(),
    message: z.string(),
    frames: z.array(z.object({ path: z.string(), line: z.number() })),
  }),
);
const handoff = z.object({ goal: z.string(), done: z.string(), learned: words, tried: z.string(), next: z.string() });

const released = z.discriminatedUnion("move", [
  z.looseObject({ move: z.enum(["rank", "propose", "try", "check", "stale"]) }),
  z.looseObject({ move: z.literal("survey") }),
  z.object({ move: z.literal("explore"), reply: z.object({ text: z.string() }).optional() }),
  z.object({
    move: z.literal("act"),
    results: z.string(),
    log: words,
    opened: words,
    edited: words,
    skills: words,
    seen: z.record(z.string(), z.string()).optional(),
    todos: z.array(z.object({ text: z.string() })).default([]),
    ticks: z.array(z.number()).default([]),
    claim: z.string().optional(),
  }),
  z.object({ move: z.literal("review"), items: words }),
  z.object({ move: z.literal("verify"), results: z.string(), finished: z.object({ handoff }).optional() }),
  z.object({ move: z.literal("handOff"), handoff }),
  z.object({
    move: z.literal("prove"),
    verdict: z.object({ status: status.default("stopped"), objection: z.string().optional() }),
    tests: z.object({ failures }).optional(),
  }),
  z.object({ move: z.literal("conclude"), status }),
  z.object({ move: z.literal("relieve"), stalled: z.string() }),
  z.object({ move: z.literal("steer"), message: z.string() }),
  z.object({ move: z.enum(["retest", "reopen", "interrupt"]) }),
]);

/** A place was a name, with no count of lines. */
const LINES_OF_A_PLACE = 40;

/** Returns a function that takes one run's released steps in order. It gives undefined for anything else. */
export function releasedStepReader(): (stored: unknown) => LogEntry | undefined {
  let plan: Plan = [];
  let answer: string | undefined;
  let failing: z.infer<typeof failures> = [];
  const tested = () => ({ failures: failing, stillFailing: failing.map(({ test }) => test) });
  const result = (verb: string, argument: string, text: string) =>
    ({ type: "result", callId: "", verb, argument, text, fingerprint: "" }) as const;
  const open = (text: string) => ({ text, done: false });

  return (stored) => {
    const step = released.safeParse(stored).data;
    switch (step?.move) {
      case undefined:
        return undefined;
      case "survey": {
        const { move: _, ...baseline } = step;
        failing = z.object({ failures }).safeParse(baseline.baseline).data?.failures ?? [];
        return { type: "baseline", baseline };
      }
      case "explore":
        return step.reply
          ? { type: "reply", text: step.reply.text, calls: [], encoding: "text" }
          : { type: "note", text: "The window was full." };
      case "act": {
        const [verb = "", ...argument] = step.log.join("; ").split(" ");
        answer = step.claim || answer;
        plan = [
          ...plan.map((item, at) => ({ ...item, done: item.done || step.ticks.includes(at) })),
          ...step.todos.map(({ text }) => open(text)),
        ];
        return {
          ...result(verb, argument.join(" "), step.results),
          isError: step.log.length === 0 || step.log.some((line) => line.includes(" (refused: ")) || undefined,
          changed: step.edited.length > 0 ? step.edited : undefined,
          passages: [...step.opened.map(passageOf("read")), ...step.edited.map(passageOf("edit"))],
          plan: step.todos.length + step.ticks.length > 0 ? plan : undefined,
          skill: step.skills[0],
          hashes: step.seen,
        };
      }
      case "review":
        plan = [...plan.filter(({ done }) => done), ...step.items.map(open)];
        return { ...result("plan", "", step.items.join("\n")), plan };
      case "verify": {
        if (!step.finished) return { type: "note", text: step.results };
        const current = plan.findIndex(({ done }) => !done);
        plan = plan.map((item, at) => (at === current ? { ...item, done: true } : item));
        return {
          ...result("tick", String(current + 1), `${step.finished.handoff.done}\n${step.results}`.trim()),
          plan,
        };
      }
      case "handOff": {
        const listed = (text: string) => text.split("; ").filter(Boolean);
        const { done, tried } = step.handoff;
        const handoff = { ...step.handoff, done: [], tried: [...listed(done), ...listed(tried)] };
        // With no text it opens no episode, so a run that goes on starts with a reset of its own.
        return { type: "reset", text: "", sections: {}, carried: 0, reason: "full", handoff };
      }
      case "prove":
        failing = step.tests?.failures ?? failing;
        return { type: "verdict", ...step.verdict, answer, ...tested() };
      case "conclude":
        return { type: "verdict", status: step.status, reason: "It stalled, or reached a limit.", ...tested() };
      case "relieve":
        return { type: "note", text: `The ${step.stalled} has stalled.` };
      case "steer":
        return { type: "user", text: step.message };
      case "retest":
      case "reopen":
        return { type: "resume", isAfresh: step.move === "retest" };
      case "interrupt":
        return { type: "interrupt" };
      default: {
        const fixed = (step?.outcome === "kept" && words.safeParse(step.fixed).data) || [];
        failing = failing.filter(({ test }) => !fixed.includes(test));
        return { type: "repair", step };
      }
    }
  };
}

function passageOf(by: Passage["by"]) {
  return (place: string): Passage => {
    const [, path = place, symbol = path, from = "1", to] = /^(.+?)(?:::(.+)|:(\d+)-(\d+))?$/.exec(place) ?? [];
    const line = Number(from);
    return { path, symbol, offset: line - 1, count: to ? Number(to) - line + 1 : LINES_OF_A_PLACE, line, by };
  };
}

/** A step that is damaged stays as it is: it stops only `resume` of its own run. */
export function migrateSteps(db: Database): void {
  for (const { id } of db.all<{ id: string }>("SELECT id FROM runs")) {
    const read = releasedStepReader();
    const sql =
      "SELECT number, CAST(result AS BLOB) AS bytes FROM steps WHERE run_id = ? AND json_valid(result) ORDER BY number";
    for (const { number, bytes } of db.all<{ number: number; bytes: Uint8Array }>(sql, id)) {
      const step = JSON.parse(new TextDecoder().decode(bytes));
      const result = read(step?.result);
      if (!result) continue;
      db.run(
        "UPDATE steps SET result = ? WHERE run_id = ? AND number = ?",
        JSON.stringify({ ...step, result }),
        id,
        number,
      );
    }
  }
}

import { z } from "zod";
import { KeyholeError } from "../errors.js";
import { type Plan, planOf } from "../memory/log.js";
import { defineTool, HIDDEN, TAKES } from "./tool.js";

const LIST_MARK = /^\s*(\d+[.):]|[-*])\s+/;

export const plan = defineTool({
  name: "plan",
  description: "For a long task: set the steps still to do, or mark step number `done`",
  schema: z.object({
    steps: z.array(z.string()).optional(),
    done: z.coerce.number().optional(),
    add: z.string().optional().meta(HIDDEN),
    /** Other agents send the whole list each time, with the finished steps in it. */
    finished: z.array(z.string()).default([]).meta(HIDDEN),
  }),
  effect: "other",
  verbs: {
    plan: {
      usage: "plan - for a long task: then numbered steps, each naming its code",
      takes: TAKES.anything,
      // An indented line belongs to the step above it.
      read: (text, body) => ({
        steps: [...text.split(/\s+(?=\d+[.)] )/), ...body.replace(/\n {2,}(?:[-*] )?/g, " ").split("\n")],
      }),
    },
    todo: { usage: "todo TEXT", takes: TAKES.text, read: (add) => ({ add }) },
    tick: { usage: "tick STEP_NUMBER", takes: /^\d+$/, read: (done) => ({ done }) },
  },
  action: ({ steps, done, add }) => (add ? ["todo", add] : done && !steps ? ["tick", String(done)] : ["plan"]),

  async run({ steps, done, add, finished }, { log, reviewPlan }) {
    const old = planOf(log);
    if (done && !old[done - 1]) throw new KeyholeError("input", `The plan has no step ${done}.`);
    let items: Plan = old.map((item, at) => ({
      ...item,
      done: item.done || at + 1 === done || finished.includes(item.text),
    }));
    const isOpen = (text: string) => text !== "" && !items.some((item) => item.done && item.text === text);
    const proposed = steps?.map((step) => step.replace(LIST_MARK, "").trim()).filter(isOpen) ?? [];
    const isNew = proposed.some((text) => !items.some((item) => item.text === text));
    if (steps) {
      const approved = isNew ? await reviewPlan(proposed) : proposed;
      items = [...items.filter((item) => item.done), ...approved.map((text) => ({ text, done: false }))];
    }
    if (add) items.push({ text: add, done: false });
    if (items.length === 0) throw new KeyholeError("input", "The plan has no steps. Give a list of them.");

    const open = items.flatMap(({ text, done }, at) => (done ? [] : `${at + 1}. ${text}`));
    const learned = isNew ? [{ kind: "plan" as const, text: open.join("\n"), anchors: [] }] : [];
    return { text: open.length > 0 ? `Still to do:\n${open.join("\n")}` : "Every step is done.", plan: items, learned };
  },
});

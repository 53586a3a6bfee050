import { oneLine } from "../../context/clip.js";
import { actionsFor } from "../actions.js";
import type { Route } from "../routes.js";
import type { Run } from "../run-context.js";
import type { RunState } from "../state.js";
import { fenced, paragraphs } from "../wording.js";
import type { Work } from "./work.js";

const REMINDER_TOKENS = 60;

/** The same for every step of a run, so that a server's prompt cache holds. */
export function instructionsFor(route: Route): string {
  const usages = [...actionsFor(route).values()].flatMap(({ usage }) => usage ?? []);
  return paragraphs(
    "You work in a large repository, in small steps. Reply with up to four actions, each on its own line, and stop. Their results come next. A SYMBOL is path::Name.",
    usages.join("\n"),
    route.instructions,
  );
}

export const HANDOFF_PROMPT = `Before you go on, note where the work stands. Use no action. Write five short lines:
goal: what you are doing
done: what is finished
learned: facts about the code that you will need, each with its path::Name
tried: what did not work
next: what is left to do, naming its code`;

export function noActionPrompt(run: Run, work: Work): string {
  return `That reply held no action. Start a line with a verb, like this:\n${exampleFor(run, work)}`;
}

export function noChangePrompt(run: Run, { task, work }: RunState): string {
  const goal = oneLine(task, REMINDER_TOKENS);
  return `No file has changed, so this is not done: ${goal}\nGo on like this:\n${exampleFor(run, work)}`;
}

/** A small model copies an example, so it is one that can be carried out. */
export function exampleFor({ graph, rules: { route } }: Run, { inPlay: [read], best = "." }: Work): string {
  if (!route.changes || !read) return `open ${best}`;
  return `edit ${route.editsAt?.(graph, read) ?? read}\n${fenced("the new code")}`;
}

export const REPEAT_PROMPT = "Nothing new: you have seen this already. Do something else.";

export const LAST_CALL_PROMPT = "One step is left. Reply with done and what you know.";

import { actionsFor } from "../actions.js";
import type { Route } from "../routes.js";
import { paragraphs } from "../wording.js";

/** The same for every step of a run, so that a server's prompt cache holds. */
export function instructionsFor(route: Route): string {
  const usages = [...actionsFor(route).values()].flatMap(({ usage }) => usage ?? []);
  return paragraphs(
    "You work in a large repository, in small steps. Reply with one or more actions, each on its own line, and stop. Their results come next. A SYMBOL is path::Name.",
    usages.join("\n"),
    route.instructions,
  );
}

export const HANDOFF_PROMPT = `Before you go on, note where the work stands. Use no action. Write five short lines:
goal: what you are doing
done: what is finished
learned: facts about the code that you will need, each with its path::Name
tried: what did not work
next: the next action`;

/** Answers a reply that held no action. A small model copies the example, so it is one that can be carried out. */
export function noActionPrompt(example: string | undefined): string {
  return `That reply held no action. Start a line with a verb, like this:\n${example ? `open ${example}` : "search some words"}`;
}

export const LAST_CALL_PROMPT = "One step is left. Reply with done and what you know.";

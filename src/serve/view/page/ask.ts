import type { Answers } from "./answers.js";
import { html, update } from "./dom.js";

type Query = Record<string, string | undefined>;

export async function ask<Name extends keyof Answers>(name: Name, query: Query): Promise<Answers[Name]> {
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]]));
  const response = await fetch(`api/${name}?${new URLSearchParams(given)}`).catch(() => {
    throw new Error("The viewer does not answer. If it has stopped, run `keyhole view` and open its new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/**
 * Keeps `parent` showing the answer to the latest question. That is asked again when its `revision` changes, and only
 * one is under way at a time, so a busy run cannot pile them up. One that failed is asked again at the next call.
 */
export function answered<Name extends keyof Answers>(
  parent: Element,
  name: Name,
  draw: (answer: Answers[Name], query: Query) => Element,
): (query: Query, revision: unknown) => Promise<void> {
  let wanted = { query: {} as Query, key: "" };
  let shown = "";
  let isAsking = false;
  return async (query, revision) => {
    wanted = { query, key: JSON.stringify([query, revision]) };
    if (isAsking) return;
    isAsking = true;
    if (parent.childElementCount === 0) parent.append(html("p", "empty", "Reading…"));
    for (let tried = shown; tried !== wanted.key; ) {
      const asked = wanted;
      tried = asked.key;
      try {
        const answer = await ask(name, asked.query);
        update(parent, [[[asked.query, answer], () => draw(answer, asked.query)]]);
        shown = asked.key;
      } catch (error) {
        update(parent, [[messageOf(error), () => html("p", "empty bad", messageOf(error))]]);
        shown = "";
      }
    }
    isAsking = false;
  };
}

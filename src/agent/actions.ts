import type { Action } from "./action.js";
import { ask } from "./actions/ask.js";
import { callees, callers } from "./actions/calls.js";
import { diff } from "./actions/diff.js";
import { done } from "./actions/done.js";
import { create, edit, remove } from "./actions/edit.js";
import { grep } from "./actions/grep.js";
import { history } from "./actions/history.js";
import { link } from "./actions/link.js";
import { decision, note } from "./actions/notes.js";
import { open } from "./actions/open.js";
import { path } from "./actions/path.js";
import { plan, tick, todo } from "./actions/planning.js";
import { recall } from "./actions/recall.js";
import { rename } from "./actions/rename.js";
import { run } from "./actions/run.js";
import { search } from "./actions/search.js";
import { skill } from "./actions/skill.js";
import { test } from "./actions/test.js";
import type { Route } from "./routes.js";

/** Every action by its verb, in the order of the instructions. */
export const ACTIONS: ReadonlyMap<string, Action> = new Map(
  Object.entries({
    ...{ search, grep, open, callers, callees, path, history },
    ...{ edit, create, rename, delete: remove, test, diff, run },
    ...{ plan, todo, tick, note, decision, link, recall, ask, skill, done },
  }),
);

export function actionsFor(route: Route): ReadonlyMap<string, Action> {
  return new Map([...ACTIONS].filter(([verb, action]) => route.allows?.(verb, action) ?? true));
}

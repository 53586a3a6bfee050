import { firstLines, oneLine } from "../../context/clip.js";
import type { Effects, Todo } from "./steps.js";

export interface Item extends Todo {
  isDone: boolean;
  /** The journal's mark when it was added. */
  mark: number;
}

export interface Plan {
  items: Item[];
  /** The index of the item at hand. With none, the work at hand is the task itself. */
  current?: number;
  mark: number;
}

const MOST_ITEM_TOKENS = 40;

export function firstOpen(items: readonly Item[]): number | undefined {
  const at = items.findIndex(({ isDone }) => !isDone);
  return at < 0 ? undefined : at;
}

/** Tests may fail while this holds. */
export function hasCallersToUpdate({ items, current }: Plan): boolean {
  return items.some(({ places, isDone }, at) => places && !isDone && at !== current);
}

/** A new plan replaces the items that have not been started, except the harness's own. */
export function replanned({ items, current, mark }: Plan, texts: readonly string[]): Item[] {
  const kept = items.filter(({ isDone, places }, at) => isDone || places || at <= (current ?? -1));
  const added = texts.filter((text) => !kept.some((item) => item.text === text));
  return [...kept, ...added.map((text) => ({ text, isDone: false, mark }))];
}

/** Callers come straight after the item at hand, so that the tests are soon whole again. A model's todos come last. */
export function updatedItems({ items, current, mark }: Plan, { todos = [], ticks = [], edited = [] }: Effects): Item[] {
  const ticked = items.map((item, at) => {
    if (item.isDone || at === current) return item;
    const places = item.places?.filter((place) => !edited.includes(place));
    return { ...item, places, isDone: ticks.includes(at) || places?.length === 0 };
  });
  const added = todos
    .filter(({ text }) => !ticked.some((item) => item.text === text && !item.isDone))
    .map((todo) => ({ ...todo, isDone: false, mark }));
  const next = current === undefined ? ticked.length : current + 1;
  return [
    ...ticked.toSpliced(next, 0, ...added.filter(({ places }) => places)),
    ...added.filter(({ places }) => !places),
  ];
}

/** The items that are still to come, as far as they fit. */
export function showPlan({ items, current }: Plan, budget: number): string {
  const later = items.flatMap(({ text, isDone }, at) =>
    isDone || at === current ? [] : `${at + 1}. ${oneLine(text, MOST_ITEM_TOKENS)}`,
  );
  if (later.length === 0) return "";
  const shown = firstLines(later, budget);
  const rest = later.length > shown.length ? [`and ${later.length - shown.length} more`] : [];
  return ["Later steps of the plan:", ...shown, ...rest].join("\n");
}

import { diffArrays } from "diff";

/** The shortest diff takes time in the square of its length, so it is sought only up to this. */
const MOST_EDITS = 400;

type Pairs = (number | undefined)[];

/** For each line of `now`, the index of the line of `old` that it continues, if any. */
export function pairLines(old: readonly string[], now: readonly string[]): Pairs {
  return shortest(old, now, 0) ?? anchored(old, now);
}

function shortest(old: readonly string[], now: readonly string[], offset: number): Pairs | undefined {
  let next = offset;
  return diffArrays([...old], [...now], { maxEditLength: MOST_EDITS })?.flatMap(({ added, removed, value }) => {
    if (removed) next += value.length;
    return removed ? [] : value.map(() => (added ? undefined : next++));
  });
}

/** As a patience diff: lines that each side has once are paired first, and the stretches between them one by one. */
function anchored(old: readonly string[], now: readonly string[]): Pairs {
  const [inOld, inNow] = [onlyPlaces(old), onlyPlaces(now)];
  const shared = now.flatMap((line, to) => {
    const from = inOld.get(line) ?? -1;
    return from >= 0 && inNow.get(line) === to ? [{ from, to }] : [];
  });
  let last = { from: -1, to: -1 };
  const pairs = [...longestRising(shared), { from: old.length, to: now.length }].flatMap((anchor) => {
    const [first, gone, come] = [
      last.from + 1,
      old.slice(last.from + 1, anchor.from),
      now.slice(last.to + 1, anchor.to),
    ];
    last = anchor;
    const inPlace = () => come.map((line, at) => (gone[at] === line ? first + at : undefined));
    return [...(shortest(gone, come, first) ?? inPlace()), anchor.from];
  });
  return pairs.slice(0, -1);
}

/** Where each line is, or -1 for one that comes twice. */
function onlyPlaces(lines: readonly string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [at, line] of lines.entries()) places.set(line, places.has(line) ? -1 : at);
  return places;
}

function longestRising<Item extends { from: number }>(items: readonly Item[]): Item[] {
  type Chain = { item: Item; before: Chain | undefined };
  const tails: Chain[] = [];
  for (const item of items) {
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((tails[middle]?.item.from ?? 0) < item.from) low = middle + 1;
      else high = middle;
    }
    tails[low] = { item, before: tails[low - 1] };
  }
  const rising: Item[] = [];
  for (let chain = tails.at(-1); chain; chain = chain.before) rising.push(chain.item);
  return rising.reverse();
}

/** A stretch of old lines, and the new lines that take its place. Ends are exclusive. */
export interface Change {
  oldStart: number;
  oldEnd: number;
  start: number;
  end: number;
}

export function changesBetween(old: readonly string[], now: readonly string[]): Change[] {
  const changes: Change[] = [];
  let [oldStart, start] = [0, 0];
  for (const [end, oldEnd] of [...pairLines(old, now), old.length].entries()) {
    if (oldEnd === undefined) continue;
    if (oldEnd > oldStart || end > start) changes.push({ oldStart, oldEnd, start, end });
    [oldStart, start] = [oldEnd + 1, end + 1];
  }
  return changes;
}

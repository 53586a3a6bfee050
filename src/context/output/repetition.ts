/** Fewer lines are not worth a mark in their place. */
const LEAST_RUN = 7;
const LEAST_ALIKE = 6;

/** Cuts a list into runs of neighbours with the same key. */
export function runsOf<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): { key: Key; items: Item[] }[] {
  const runs: { key: Key; items: Item[] }[] = [];
  for (const item of items) {
    const [key, last] = [keyOf(item), runs.at(-1)];
    if (last && last.key === key) last.items.push(item);
    else runs.push({ key, items: [item] });
  }
  return runs;
}

/** Of a run of lines that start with the same words, as a program's progress does, the first two and the last. */
export function withoutAlike(lines: readonly string[]): string[] {
  return runsOf(lines, (line) => /^\s*[A-Z][a-z]+ [a-z]+/.exec(line)?.[0] ?? line).flatMap(({ items }) =>
    items.length < LEAST_ALIKE
      ? items
      : [...items.slice(0, 2), `[… ${items.length - 3} more like these]`, ...items.slice(-1)],
  );
}

/** A run of lines that the window holds already, such as what a program prints at every start, as its first line. */
export function withoutShown(lines: readonly string[], inView: string, isKept: (line: string) => boolean): string[] {
  const shown = new Set(inView.split("\n"));
  return runsOf(lines, (line) => shown.has(line) && !isKept(line)).flatMap(({ key, items }) =>
    key && items.length >= LEAST_RUN ? [...items.slice(0, 1), `[… ${items.length - 1} lines as above]`] : items,
  );
}

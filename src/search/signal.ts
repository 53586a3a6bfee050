import type { CodeSymbol } from "../graph/symbol.js";
import type { Scene } from "./scene.js";

/** General measures of one candidate, by name. None may depend on a repository's own names. */
export type Features = Record<string, number>;

/** One kind of evidence that a symbol matters to a task. The ranker learns what each feature is worth. */
export interface Signal {
  /** Symbols that should be among the candidates. */
  nominate?(scene: Scene): Iterable<number>;
  /** One entry for each candidate, or none if the signal has nothing to go on. */
  measure(scene: Scene, candidates: readonly CodeSymbol[]): Features[] | Promise<Features[]>;
}

/** Amounts by key, where a missing key has none. */
export class Tally<Key> extends Map<Key, number> {
  of(key: Key): number {
    return this.get(key) ?? 0;
  }

  add(key: Key, amount: number): void {
    this.set(key, this.of(key) + amount);
  }

  raise(key: Key, amount: number): void {
    if (amount > this.of(key)) this.set(key, amount);
  }

  best(count: number): Key[] {
    return [...this]
      .sort((a, b) => b[1] - a[1])
      .slice(0, count)
      .map(([key]) => key);
  }
}

export function largest(values: Iterable<number>): number {
  let most = 0;
  for (const value of values) if (value > most) most = value;
  return most;
}

/** Each value as a share of the largest. */
export function relative(values: readonly number[]): number[] {
  const most = largest(values) || 1;
  return values.map((value) => value / most);
}

/** Turns named lists, each with a value for every candidate, into each candidate's features. */
export function byCandidate(columns: Record<string, readonly number[]>): Features[] {
  const named = Object.entries(columns);
  return (named[0]?.[1] ?? []).map((_, at) =>
    Object.fromEntries(named.map(([name, values]) => [name, values[at] ?? 0])),
  );
}

export const lastName = ({ name }: CodeSymbol) => name.slice(name.lastIndexOf(".") + 1);

/** The qualified name of the class or function around a symbol; empty at the top level. */
export const ownerName = ({ name, kind }: CodeSymbol) =>
  kind === "module" ? "" : name.slice(0, Math.max(0, name.lastIndexOf(".")));

export function fileStem(path: string): string {
  const [folder = "", name = ""] = `/${path}`.split("/").slice(-2);
  const stem = name.replace(/\..*$/, "");
  return /^(index|mod|lib|main|__init__)$/.test(stem) ? folder : stem;
}

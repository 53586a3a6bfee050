import { type Chain, Root } from "../facts/chain.js";
import type { PlaceKind } from "../facts/facts.js";
import type { Place } from "./catalog.js";

/** One thing that a chain may stand for. No value at all means that it is unknown. */
export interface Value {
  place: Place;
  /** The place itself, an instance of it, or an instance whose members are sought in its bases. */
  as: "itself" | "instance" | "super";
  /** What it is wrapped in, innermost first: `l` for a collection, `p` for a promise. */
  wrappers: string;
  /** For a method, the value on which it was found. */
  receiver?: Value;
}

export type Evaluate = (path: string, chain: Chain) => Value[];

/** Undefined if there is no such member. Empty if there is one, of unknown value. */
export type Found = Value[] | undefined;

export const itself = (place: Place): Value => ({ place, as: "itself", wrappers: "" });

/** Anything from outside the tree. */
export const OUTSIDE = itself({ path: "", key: "", kind: "object", lookup: 0, id: undefined, slots: undefined });

export const isOutside = (value: Value) => value.place === OUTSIDE.place;
export const isNamespace = ({ place }: Value) => place.key.startsWith(Root.namespace);

export function isKind(value: Value, kinds: readonly PlaceKind[]): boolean {
  return value.as === "itself" && value.wrappers === "" && kinds.includes(value.place.kind);
}

export const TYPES: PlaceKind[] = ["class", "interface", "enum", "type"];
const ONLY_TYPES: PlaceKind[] = ["interface", "type"];

export function preferring(values: Value[], wanted: (value: Value) => boolean): Value[] {
  return values.length > 1 && values.some(wanted) ? values.filter(wanted) : values;
}

// One name can be both a type and a value, as an interface and a constant are in TypeScript.
export const asTypes = (values: Value[]) => preferring(values, (value) => isKind(value, TYPES));
export const asValues = (values: Value[]) => preferring(values, (value) => !isKind(value, ONLY_TYPES));

/** As `flatMap`, which is several times slower on the lists of one item that most steps have. */
export function flatMap<Item>(items: readonly Item[], valuesOf: (item: Item) => Value[]): Value[] {
  const [only] = items;
  if (only === undefined) return [];
  return items.length === 1 ? valuesOf(only) : items.flatMap(valuesOf);
}

/** Past this many, a chain's values say nothing, and each step would multiply them. */
export const MAX_VALUES = 16;

export function distinct(values: Value[]): Value[] {
  if (values.length < 2) return values;
  const same = (a: Value, b: Value) => a.place === b.place && a.as === b.as && a.wrappers === b.wrappers;
  const kept: Value[] = [];
  for (const value of values) {
    if (!kept.some((other) => same(value, other)) && kept.push(value) > MAX_VALUES) return [];
  }
  return kept;
}

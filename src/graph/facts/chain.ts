/**
 * An expression or a type, reduced to what resolution needs: a root and the steps taken from it, joined by spaces.
 * `self.client().send` is `self client %(0 send`. A plain word is a name; every other part starts with `%`.
 * It is a string so that it can be stored, compared and memoized as it is.
 */
export type Chain = string;

/** Could be anything, so a method called on it may be guessed. */
export const UNKNOWN = "%?";
/** Known to come from outside the tree, as a literal does, so nothing called on it is guessed. */
export const EXTERNAL = "%!";
/** The instance of the enclosing class. A scope may bind it like any local name. */
export const THIS = "%this";

/** Roots that carry an argument. */
export const Root = { place: "%@", module: "%<", namespace: "%#", node: "%~" } as const;

export const Step = {
  /** Followed by the number of arguments, where a language has overloads. */
  call: "%(",
  /** Followed by a position: a result after the first, of a function that has several. */
  result: "%=",
  construct: "%new",
  instance: "%of",
  classOf: "%class",
  super: "%super",
  list: "%list",
  element: "%item",
  promise: "%promise",
  await: "%await",
  /** Followed by a name, which is looked up in this place and then in the places around it. */
  lexical: "%$",
} as const;

export const member = (chain: Chain, name: string): Chain => `${chain} ${name}`;
export const called = (chain: Chain, argumentCount?: number): Chain => `${chain} ${Step.call}${argumentCount ?? ""}`;
export const constructed = (chain: Chain, argumentCount?: number): Chain =>
  `${chain} ${Step.construct}${argumentCount ?? ""}`;
/** A value whose declared type is `type`. */
export const instanceOf = (type: Chain): Chain => `${type} ${Step.instance}`;
export const classOf = (chain: Chain): Chain => `${chain} ${Step.classOf}`;
export const superOf = (chain: Chain): Chain => `${chain} ${Step.super}`;
export const listOf = (chain: Chain): Chain => `${chain} ${Step.list}`;
export const elementOf = (chain: Chain): Chain => `${chain} ${Step.element}`;
export const promiseOf = (chain: Chain): Chain => `${chain} ${Step.promise}`;
export const awaited = (chain: Chain): Chain => `${chain} ${Step.await}`;

/** A place in the same file, by its key. */
export const placeAt = (key: string): Chain => Root.place + key;
/** Whatever the language's `resolveModule` makes of the specifier. */
export const imported = (specifier: string): Chain => Root.module + specifier.replaceAll(" ", "%20");
export const specifierOf = (root: string): string => root.slice(Root.module.length).replaceAll("%20", " ");
/** A package or namespace that spans files, with `.` between its parts. The global one is named "". */
export const namespace = (name: string): Chain => Root.namespace + name.replaceAll(" ", "%20");
/** The function, class or object that is, or will be, opened for a syntax node. */
export const openedAt = (node: { id: number }): Chain => Root.node + node.id;

/** A dotted name, as steps from a root or from its own first part. */
export const pathOf = (parts: string[], root?: Chain): Chain => (root ? [root, ...parts] : parts).join(" ") || UNKNOWN;

export const isNamespaceChain = (chain: Chain): boolean => chain.startsWith(Root.namespace) && !chain.includes(" ");
export const isName = (part: string): boolean => !part.startsWith("%");

export function rootOf(chain: Chain): string {
  const end = chain.indexOf(" ");
  return end < 0 ? chain : chain.slice(0, end);
}

/** The chain without its last step, and that step. A bare root has nothing before it. */
export function splitLast(chain: Chain): [before: Chain, last: string] {
  const end = chain.lastIndexOf(" ");
  return [chain.slice(0, Math.max(0, end)), chain.slice(end + 1)];
}

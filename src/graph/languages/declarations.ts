import type { Node } from "web-tree-sitter";
import { type Chain, instanceOf, placeAt, rootOf, Step, splitLast, UNKNOWN } from "../facts/chain.js";
import { Slot } from "../facts/facts.js";
import type { Definition, Reader } from "../facts/reader.js";
import type { Scope } from "../facts/scope.js";
import { childrenOf, field } from "../facts/syntax.js";
import type { SymbolKind } from "../symbol.js";
import { type ChainReader, words } from "./language.js";

/** Defines a declaration that has the usual `name` and `body` fields. */
export function declare(kind: SymbolKind, node: Node, reader: Reader, details: Partial<Definition> = {}): Scope {
  const name = field(node, "name");
  if (name) reader.claim(name);
  const signature = withoutAttributes(reader.header(node, field(node, "body")));
  return reader.define({ kind, name: reader.text(name), node, signature, ...details });
}

/** `@Name(…)`, `[Name]` and `#[Name]` at the start of a declaration. */
const ATTRIBUTES = /^(\s*(@(?!interface\b)[\w.]+(\((?:[^()]|\([^()]*\))*\))?|#?\[(?:[^[\]]|\[[^[\]]*\])*\]))+/;

export const withoutAttributes = (header: string): string => header.replace(ATTRIBUTES, "");

/** Defines a constant, a variable at the top of a file, or another name for a type. */
export function declareValue(
  kind: "constant" | "type",
  node: Node,
  value: Chain,
  reader: Reader,
  details: Partial<Definition> = {},
): Scope {
  const [signature = ""] = withoutAttributes(reader.text(node)).trimStart().split("\n", 1);
  const scope = declare(kind, node, reader, { signature, ...details });
  reader.set(scope, Slot.value, value);
  return scope;
}

/** What a function that is defined here is. */
export const functionKind = ({ scope, module }: Reader): SymbolKind =>
  scope.hasMembers && scope !== module ? "method" : "function";

export interface Parameter {
  /** As written. */
  type: string;
  optional?: boolean;
  rest?: boolean;
}

/** Records what tells the current function from its overloads. */
export function setArity(parameters: Parameter[], reader: Reader): void {
  const least = parameters.filter(({ optional, rest }) => !optional && !rest).length;
  const most = parameters.some(({ rest }) => rest) ? Infinity : parameters.length;
  const types = parameters.map(({ type }) => type.replace(/<.*>|\w+(\.(?!\.)|::)|[\s?]/gs, "") || "_");
  reader.set(reader.scope, Slot.arity, [least, most, ...types].join(" "));
}

/** A type parameter stands for its bound, and hides any type of its name. */
export function bindTypeParameter(name: Node | null | undefined, bound: Chain, owner: Node, reader: Reader): void {
  reader.bind(reader.text(name), typeOf(bound), owner, { local: true, from: owner.startIndex, until: owner.endIndex });
}

/** The type itself, from the chain of a value that is declared to be of it. */
export function typeOf(value: Chain): Chain {
  const [type, step] = splitLast(value);
  return step === Step.instance ? type : UNKNOWN;
}

export const argumentCount = (call: Node): number => childrenOf(field(call, "arguments")).length;

export const ownText: ChainReader = (node, reader) => reader.text(node);
export const namedType: ChainReader = (node, reader) => instanceOf(reader.text(node));
export const firstChild: ChainReader = (node, reader) => reader.chain(childrenOf(node)[0]);
export const lastChild: ChainReader = (node, reader) => reader.chain(childrenOf(node).at(-1));
export const inField =
  (name: string): ChainReader =>
  (node, reader) =>
    reader.chain(field(node, name));

/** A language's `collectionMethods`. */
export function collectionMethods(same: string, element: string, suffix = ""): Map<string, "same" | "element"> {
  return new Map([
    ...words(same).map((name) => [name + suffix, "same"] as const),
    ...words(element).map((name) => [name + suffix, "element"] as const),
  ]);
}

/** Gives the current class a field. One that is named like its type does not hide that type from itself. */
export function bindField(name: string, value: Chain, reader: Reader): void {
  const { scope } = reader;
  reader.set(scope, name, value, rootOf(value) === name ? scope.parent : scope);
}

/** Gives the current class a method that is not written out, as a record's or an attribute's accessor is not. */
export function bindAccessor(name: string, returns: Chain, node: Node, reader: Reader): void {
  const { scope } = reader;
  const accessor = reader.open(node, "function", scope.prefix + name);
  reader.set(accessor, Slot.returns, returns);
  reader.scope = scope;
  reader.set(scope, name, placeAt(accessor.key));
}

/** The first of these that is known. */
export const firstKnown = (...chains: Chain[]): Chain => chains.find((chain) => chain !== UNKNOWN) ?? UNKNOWN;

/** The full name of the namespace that is open, with `name` added. */
export const inNamespace = (name: string, reader: Reader): string =>
  [reader.enclosing("namespace").namespace, name].filter(Boolean).join(".");

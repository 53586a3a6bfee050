import type { Node } from "web-tree-sitter";
import { childrenOf, field } from "../../facts/syntax.js";
import { type Expression, text, UNKNOWN } from "../expression.js";
import type { ExpressionReader, FileReader } from "./reader.js";
import type { Binder } from "./scopes.js";

// The parts that dialects have in common.

/** A table in which several node types share one entry. */
export function each<Entry>(types: string, entry: Entry): Record<string, Entry> {
  return Object.fromEntries(types.split(" ").map((type) => [type, entry]));
}

export const inner: ExpressionReader = (node, reader) => reader.read(childrenOf(node)[0]);
export const identifier: ExpressionReader = (node, reader) => reader.lookUp(node.text, node);
export const number: ExpressionReader = (node) => text(node.text);
export const quoted: ExpressionReader = (node) => text(node.text.replace(/^@?["'`]|["'`]$/g, ""));
export const callable: ExpressionReader = (node, reader) => reader.callable(node);
export const list: ExpressionReader = (node, reader) => ({ kind: "list", parts: reader.readAll(childrenOf(node)) });

export const ternary: ExpressionReader = (node, reader) => ({
  kind: "either",
  parts: reader.readAll([field(node, "consequence"), field(node, "alternative")]),
});

export const binary: ExpressionReader = (node, reader) => {
  const operator = field(node, "operator")?.text ?? "";
  if (!/^(\+|\+=|\|\||\?\?|or)$/.test(operator)) return UNKNOWN;
  const parts = reader.readAll([field(node, "left"), field(node, "right")]);
  return { kind: operator.startsWith("+") ? "join" : "either", parts };
};

/** A string with expressions in it. */
export const template: ExpressionReader = (node, reader) => {
  const parts = node.namedChildren.flatMap((part) => {
    if (/^(string_content|string_fragment|escape_sequence)$/.test(part.type)) return [text(part.text)];
    if (!/^(interpolation|template_substitution)$/.test(part.type)) return [];
    return [reader.read(part.namedChildren.find(({ type }) => type !== "interpolation_brace"))];
  });
  return parts.length === 1 && parts[0] ? parts[0] : { kind: "join", parts };
};

/** `name = value` and `name += value`. */
export function assignment(node: Node, reader: FileReader): Binder[] {
  const value = () =>
    field(node, "operator")?.text === "+=" ? binary(node, reader) : reader.read(field(node, "right"));
  return [{ name: field(node, "left")?.text ?? "", value, assigns: true }];
}

export function namedFunction(node: Node, reader: FileReader): Binder[] {
  return [{ name: field(node, "name")?.text ?? "", value: () => reader.callable(node) }];
}

/** `table["key"]`, which is a member where the key is plain. */
export function subscript(of: Node | null, key: Node | null | undefined, reader: FileReader): Expression {
  const name = reader.read(key);
  return name.kind === "text" ? reader.member(of, name.text) : UNKNOWN;
}

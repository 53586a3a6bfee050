import type { Node } from "web-tree-sitter";
import { type Chain, elementOf, instanceOf, member, THIS, UNKNOWN } from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { BindOptions, Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";

/** The names in a pattern, each with the part of `value` that it receives. */
export function destructure(pattern: Node | null | undefined, value: Chain, reader: Reader): [string, Chain][] {
  switch (pattern?.type) {
    case "identifier":
      return [[reader.text(pattern), value]];
    case "shorthand_property_identifier_pattern":
      return [[reader.text(pattern), member(value, reader.text(pattern))]];
    case "pair_pattern":
      return destructure(field(pattern, "value"), member(value, reader.text(field(pattern, "key"))), reader);
    case "assignment_pattern":
    case "object_assignment_pattern":
      return destructure(field(pattern, "left"), value, reader);
    case "object_pattern":
    case "rest_pattern":
      return childrenOf(pattern).flatMap((part) => destructure(part, value, reader));
    case "array_pattern":
      return childrenOf(pattern).flatMap((part) => destructure(part, UNKNOWN, reader));
    default:
      return [];
  }
}

export function bindPattern(
  pattern: Node | null,
  value: Chain,
  after: Node,
  reader: Reader,
  options?: BindOptions,
): void {
  for (const [name, chain] of destructure(pattern, value, reader)) reader.bind(name, chain, after, options);
}

/** `given` is what the first parameter receives, where the call that takes the function says so. */
export function bindParameters(callable: Node, reader: Reader, given: Chain = UNKNOWN): void {
  const single = field(callable, "parameter");
  for (const [index, parameter] of (single ? [single] : childrenOf(field(callable, "parameters"))).entries()) {
    const pattern = field(parameter, "pattern") ?? parameter;
    const type = field(parameter, "type");
    const fallback = field(parameter, "value") ?? field(parameter, "right");
    const value = type || fallback ? reader.chain(type ?? fallback) : index === 0 ? given : UNKNOWN;
    reader.claim(pattern);
    if (pattern.type === "this") reader.bindThis(value);
    else bindPattern(pattern, value, parameter, reader, { declared: type !== null });
    const modifiers = reader.header(parameter, pattern);
    if (/\b(private|protected|public|readonly)\s+$/.test(modifiers)) {
      reader.assignField(member(THIS, reader.text(pattern)), value, true);
    }
  }
}

export function bindLoop(node: Node, reader: Reader): void {
  const source = field(node, "right");
  const overValues = reader.text(field(node, "operator")) === "of";
  reader.open(node);
  if (source) bindPattern(field(node, "left"), overValues ? elementOf(reader.chain(source)) : UNKNOWN, source, reader);
}

export function bindCatch(node: Node, reader: Reader): void {
  const parameter = field(node, "parameter");
  reader.open(node);
  if (parameter) bindPattern(parameter, UNKNOWN, parameter, reader);
}

/** Under `if (x instanceof T)`, `x` is a `T`. */
export function narrow(node: Node, reader: Reader): void {
  const condition = field(node, "condition");
  const body = field(node, "consequence");
  const [, name, type] = /^\(\s*([\w$]+) instanceof ([\w$.]+)\s*(\)$|&&[^|]*$)/.exec(reader.text(condition)) ?? [];
  if (!name || !type || !condition || !body) return;
  const range = { from: condition.startIndex + 1, until: body.endIndex };
  reader.bind(name, instanceOf(type.replaceAll(".", " ")), condition, { ...range, declared: true, local: true });
}

/** `x = value`, in the scope that declared `x`. */
export function reassign(name: string, value: Chain, node: Node, reader: Reader): void {
  let { scope } = reader;
  while (scope.parent && !scope.locals?.has(name)) scope = scope.parent;
  if (value === UNKNOWN) return;
  if (scope.parent) {
    reader.bind(name, value, node, { scope });
  } else {
    const variable = reader.placesByKey.get(`constant:${name}`);
    if (variable) reader.infer(variable, Slot.value, value);
  }
}

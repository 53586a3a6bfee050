import type { Node } from "web-tree-sitter";
import {
  type Chain,
  called,
  elementOf,
  instanceOf,
  listOf,
  member,
  openedAt,
  pathOf,
  superOf,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import type { Reader } from "../../facts/reader.js";
import { childOfType, childrenOf } from "../../facts/syntax.js";
import { firstChild, firstKnown, lastChild } from "../declarations.js";
import { CALLABLE, type ChainReader, CONSTRUCTOR, each, words } from "../language.js";

/** What holds values of its last type argument. */
const COLLECTIONS = new Set(
  words(`Array ArrayDeque ArrayList Collection Flow HashMap HashSet Iterable Iterator List Map MutableList MutableMap
    MutableSet Sequence Set`),
);
/** These give back their receiver. */
const PASSING = new Set(words("also apply takeIf takeUnless"));

/** A name in backticks may hold spaces, which a chain may not. */
export const nameOf = (node: Node | null | undefined, reader: Reader): string =>
  reader.text(node).replaceAll("`", "").replaceAll(" ", "_");

/** A call does not show whether it names a function or a class, so a function that is named like a class is bound like one. */
export const asCallee = (name: string): string => (/^\p{Lu}/u.test(name) ? name : name + CALLABLE);

export const isType = ({ type }: Node): boolean =>
  /^(user|nullable|function|parenthesized|not_nullable)_type$/.test(type);

/** A type as a base or a receiver, where a collection is a class like any other. */
export function classNamedBy(type: Node | null | undefined, reader: Reader): Chain {
  if (type && type.type !== "user_type") return classNamedBy(childrenOf(type).find(isType), reader);
  return pathOf(childrenOf(type).flatMap((part) => (part.type === "type_identifier" ? nameOf(part, reader) : [])));
}

/** Of a call's suffix, or of a node that holds its arguments itself. A trailing lambda is one of them. */
export function argumentCount(node: Node | null | undefined): number {
  return childrenOf(childOfType(node, "value_arguments")).length + Number(!!childOfType(node, "annotated_lambda"));
}

function call(node: Node, reader: Reader): Chain {
  const callee = node.firstNamedChild;
  const count = argumentCount(node.lastNamedChild);
  if (callee?.type === "simple_identifier") return called(asCallee(nameOf(callee, reader)), count);
  if (callee?.type !== "navigation_expression") return UNKNOWN;
  const receiver = reader.chain(callee.firstNamedChild);
  const name = nameOf(callee.lastNamedChild?.lastNamedChild, reader);
  return PASSING.has(name) ? receiver : called(member(receiver, asCallee(name)), count);
}

function navigation(node: Node, reader: Reader): Chain {
  const [first, ...suffixes] = childrenOf(node);
  return suffixes.reduce((chain, suffix) => {
    if (suffix.type !== "navigation_suffix") return elementOf(chain);
    const name = nameOf(suffix.lastNamedChild, reader);
    // A companion's members count as those of its class.
    return name === "Companion" ? chain : name ? member(chain, name) : UNKNOWN;
  }, reader.chain(first));
}

export const chains: Record<string, ChainReader> = {
  ...each("simple_identifier interpolated_identifier", nameOf),
  this_expression(node, reader) {
    const label = nameOf(node.firstNamedChild, reader);
    return /^\p{Lu}/u.test(label) ? instanceOf(label) : THIS;
  },
  super_expression: () => superOf(THIS),
  call_expression: call,
  ...each("navigation_expression directly_assignable_expression", navigation),
  infix_expression(node, reader) {
    const [receiver, name] = childrenOf(node);
    return called(member(reader.chain(receiver), asCallee(nameOf(name, reader))), 1);
  },
  constructor_invocation: (node, reader) => called(classNamedBy(node.firstNamedChild, reader), argumentCount(node)),
  constructor_delegation_call: (node) =>
    called(member(node.firstChild?.type === "super" ? superOf(THIS) : THIS, CONSTRUCTOR), argumentCount(node)),
  callable_reference: (node, reader) =>
    pathOf(childrenOf(node).map((part) => (part.type === "type_identifier" ? String : asCallee)(nameOf(part, reader)))),
  indexing_expression: (node, reader) => elementOf(firstChild(node, reader)),
  elvis_expression: (node, reader) => firstKnown(firstChild(node, reader), lastChild(node, reader)),
  as_expression: lastChild,
  object_literal: openedAt,
  ...each("parenthesized_expression postfix_expression nullable_type parenthesized_type", firstChild),
  // Not merely external: an extension function may be called on a literal.
  string_literal: () => instanceOf("String"),
  ...each("integer_literal long_literal real_literal hex_literal", () => instanceOf("Number")),

  type_projection: lastChild,
  user_type(node, reader) {
    const type = classNamedBy(node, reader);
    const element = childrenOf(childOfType(node, "type_arguments")).at(-1);
    return element && COLLECTIONS.has(type) ? listOf(reader.chain(element)) : instanceOf(type);
  },
};

import type { Node } from "web-tree-sitter";
import {
  awaited,
  type Chain,
  called,
  classOf,
  constructed,
  EXTERNAL,
  elementOf,
  imported,
  instanceOf,
  listOf,
  member,
  openedAt,
  placeAt,
  promiseOf,
  superOf,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import { EXPORTS_KEY } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { type ChainReader, each, words } from "../language.js";

export const EXPORTS = placeAt(EXPORTS_KEY);

export const unquoted = (node: Node | null | undefined, reader: Reader) =>
  reader.text(node).replace(/^["'`]|["'`]$/g, "");

const inner: ChainReader = (node, reader) => reader.chain(childrenOf(node)[0]);
const known = (chain: Chain) => chain !== UNKNOWN;

/** One alternative, if the others are only `null` or `undefined`. */
function soleAlternative(alternatives: (Node | null)[], reader: Reader): Chain {
  const present = alternatives.filter((node) => !/^(null|undefined|void)$/.test(reader.text(node)));
  const [only, ...others] = new Set(present.map((node) => reader.chain(node)));
  return only !== undefined && others.length === 0 ? only : UNKNOWN;
}

function call(node: Node, reader: Reader): Chain {
  const target = field(node, "function");
  const callee = reader.chain(target);
  if (callee === superOf(THIS)) return called(member(callee, "constructor"));
  if (callee === "require" || target?.type === "import") {
    const specifier = field(node, "arguments")?.firstNamedChild;
    if (specifier?.type !== "string") return UNKNOWN;
    const module = imported(unquoted(specifier, reader));
    return callee === "require" ? module : promiseOf(module);
  }
  if (callee === "Object freeze") return reader.chain(field(node, "arguments")?.firstNamedChild);
  const [, borrowed, how] = /^(.+) (bind|call|apply)$/.exec(callee) ?? [];
  // `f.call(self)` calls `f`, but `this.call()` and `rpc.call("x")` are methods that happen to have the name.
  if (
    borrowed &&
    borrowed !== THIS &&
    /^(this|null|undefined|self)$/.test(reader.text(field(node, "arguments")?.firstNamedChild))
  ) {
    return how === "bind" ? borrowed : called(borrowed);
  }
  return called(callee);
}

function property(node: Node, reader: Reader): Chain {
  const object = reader.chain(field(node, "object"));
  const name = reader.text(field(node, "property"));
  if (object === "module" && name === "exports") return EXPORTS;
  if (name === "constructor") return classOf(object);
  return name === "prototype" ? instanceOf(object) : member(object, name);
}

const COLLECTIONS = new Set(
  words("Array ReadonlyArray Set ReadonlySet Iterable IterableIterator AsyncIterable Generator"),
);
const KEYED_COLLECTIONS = new Set(words("Map ReadonlyMap WeakMap Record"));
const SAME_MEMBERS = new Set(words("Readonly Partial Required NonNullable Pick Omit"));

function generic(name: string, typeArguments: Node | null, reader: Reader): Chain | undefined {
  const argument = (index: number) => reader.chain(childrenOf(typeArguments)[index]);
  if (!typeArguments) return undefined;
  if (COLLECTIONS.has(name)) return listOf(argument(0));
  if (KEYED_COLLECTIONS.has(name)) return listOf(argument(1));
  if (SAME_MEMBERS.has(name)) return argument(0);
  if (name === "Promise" || name === "PromiseLike") return promiseOf(argument(0));
  if (name === "Awaited") return awaited(argument(0));
  if (name === "ReturnType") return called(argument(0));
  return name === "InstanceType" ? constructed(argument(0)) : undefined;
}

/** A type's name, as opposed to a value of that type. */
export function typeName(node: Node | null, reader: Reader): Chain {
  return reader.text(node?.type === "generic_type" ? field(node, "name") : node).replace(/\s*\.\s*/g, " ") || UNKNOWN;
}

export const chains: Record<string, ChainReader> = {
  ...each("identifier shorthand_property_identifier", (node, reader) => {
    const name = reader.text(node);
    return name === "exports" ? EXPORTS : name;
  }),
  this: () => THIS,
  super: () => superOf(THIS),
  member_expression: property,
  call_expression: call,
  new_expression(node, reader) {
    const type = reader.chain(field(node, "constructor"));
    return generic(type, field(node, "type_arguments"), reader) ?? constructed(type);
  },
  decorator: (node, reader) =>
    node.firstNamedChild?.type === "call_expression" ? UNKNOWN : called(reader.chain(node.firstNamedChild)),
  ...each("jsx_opening_element jsx_self_closing_element", (node, reader) => {
    const name = typeName(field(node, "name"), reader);
    return /^[a-z][^ ]*$/.test(name) ? EXTERNAL : called(name);
  }),
  subscript_expression: (node, reader) => elementOf(reader.chain(field(node, "object"))),
  await_expression: (node, reader) => awaited(inner(node, reader)),
  assignment_expression: (node, reader) => reader.chain(field(node, "right")),
  as_expression(node, reader) {
    const [value, type] = childrenOf(node);
    return reader.chain(type ?? value);
  },
  ternary_expression: (node, reader) =>
    soleAlternative([field(node, "consequence"), field(node, "alternative")], reader),
  binary_expression(node, reader) {
    if (!/^(\?\?|\|\|)$/.test(reader.text(field(node, "operator")))) return UNKNOWN;
    const sides = [field(node, "left"), field(node, "right")];
    if (sides[1]?.type === "new_expression") sides.reverse();
    return sides.map((side) => reader.chain(side)).find(known) ?? UNKNOWN;
  },
  array: (node, reader) => (node.firstNamedChild?.type === "new_expression" ? listOf(inner(node, reader)) : EXTERNAL),
  ...each("object object_type class arrow_function function_expression generator_function", openedAt),
  ...each("string template_string number regex true false literal_type tuple_type", () => EXTERNAL),
  ...each(
    "parenthesized_expression non_null_expression satisfies_expression type_annotation parenthesized_type readonly_type type_query constraint",
    inner,
  ),

  ...each("type_identifier nested_type_identifier", (node, reader) => instanceOf(typeName(node, reader))),
  generic_type(node, reader) {
    const name = typeName(node, reader);
    return generic(name, field(node, "type_arguments"), reader) ?? instanceOf(name);
  },
  predefined_type: (node, reader) => (/^(any|unknown|object)$/.test(reader.text(node)) ? UNKNOWN : EXTERNAL),
  this_type: () => THIS,
  array_type: (node, reader) => listOf(inner(node, reader)),
  union_type: (node, reader) => soleAlternative(childrenOf(node), reader),
  intersection_type: inner,
  lookup_type(node, reader) {
    const [object, index] = childrenOf(node);
    const type = reader.chain(object);
    return index?.type === "literal_type" ? member(type, unquoted(index, reader)) : elementOf(type);
  },
};

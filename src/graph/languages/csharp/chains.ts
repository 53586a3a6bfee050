import type { Node } from "web-tree-sitter";
import {
  awaited,
  type Chain,
  called,
  EXTERNAL,
  elementOf,
  instanceOf,
  listOf,
  member,
  namespace,
  promiseOf,
  superOf,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import type { Reader } from "../../facts/reader.js";
import { field } from "../../facts/syntax.js";
import { argumentCount, firstChild, ownText } from "../declarations.js";
import { type ChainReader, each, words } from "../language.js";

/** `Box`, `Box<T>` and `Box<T, U>` are three types. */
export const withTypeCount = (name: string, count: number): string => (count === 0 ? name : `${name}\`${count}`);

const genericName: ChainReader = (node, reader) =>
  withTypeCount(reader.text(node.firstNamedChild), node.lastNamedChild?.namedChildCount ?? 0);

function access(object: Chain, name: Node | null, reader: Reader): Chain {
  return member(object, reader.chain(name));
}

/** What holds values of its last type argument. */
const COLLECTIONS = new Set(
  words(`Dictionary HashSet IAsyncEnumerable ICollection IDictionary IEnumerable IList IQueryable IReadOnlyCollection
    IReadOnlyDictionary IReadOnlyList List Queue Stack`),
);

/** The value that a type describes. The grammar has the same nodes for types as for expressions. */
export function typeChain(node: Node | null | undefined, reader: Reader): Chain {
  if (!node || node.type === "implicit_type") return UNKNOWN;
  if (node.type === "array_type") return listOf(typeChain(field(node, "type"), reader));
  if (field(node, "type")) return typeChain(field(node, "type"), reader);
  if (node.type === "generic_name") {
    const name = reader.text(node.firstNamedChild);
    const argument = () => typeChain(node.lastNamedChild?.lastNamedChild, reader);
    if (COLLECTIONS.has(name)) return listOf(argument());
    if (name === "Task" || name === "ValueTask") return promiseOf(argument());
  }
  return instanceOf(reader.chain(node));
}

export const chains: Record<string, ChainReader> = {
  identifier: ownText,
  generic_name: genericName,
  this: () => THIS,
  base: () => superOf(THIS),
  qualified_name: (node, reader) => access(reader.chain(field(node, "qualifier")), field(node, "name"), reader),
  alias_qualified_name: (node, reader) => access(namespace(""), field(node, "name"), reader),
  member_access_expression: (node, reader) =>
    access(reader.chain(field(node, "expression")), field(node, "name"), reader),
  conditional_access_expression(node, reader) {
    const object = reader.chain(field(node, "condition"));
    const name = field(node.lastNamedChild, "name");
    return name ? access(object, name, reader) : elementOf(object);
  },
  // A method is bound without the number of its type parameters, which a call may leave out.
  invocation_expression: (node, reader) =>
    called(reader.chain(field(node, "function")).replace(/`\d+$/, ""), argumentCount(node)),
  element_access_expression: (node, reader) => elementOf(reader.chain(field(node, "expression"))),
  await_expression: (node, reader) => awaited(firstChild(node, reader)),
  as_expression: (node, reader) => typeChain(field(node, "right"), reader),
  ...each("cast_expression object_creation_expression array_creation_expression", (node, reader) =>
    typeChain(field(node, "type"), reader),
  ),
  ...each("parenthesized_expression postfix_unary_expression", firstChild),
  ...each(
    "predefined_type string_literal interpolated_string_expression integer_literal typeof_expression",
    () => EXTERNAL,
  ),
};

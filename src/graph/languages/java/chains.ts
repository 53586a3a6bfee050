import type { Node } from "web-tree-sitter";
import {
  type Chain,
  called,
  EXTERNAL,
  elementOf,
  instanceOf,
  listOf,
  member,
  superOf,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import type { Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { argumentCount, firstChild, inField, lastChild, namedType, ownText, typeOf } from "../declarations.js";
import { CALLABLE, type ChainReader, CONSTRUCTOR, each, words } from "../language.js";

/** What holds values of its last type argument. */
const COLLECTIONS = new Set(
  words(`ArrayDeque ArrayList Collection ConcurrentHashMap Deque HashMap HashSet Iterable Iterator LinkedHashMap
    LinkedList List Map Optional Queue Set Stream Supplier TreeMap TreeSet`),
);

/** A type as a base or after `new`, where a collection is a class like any other. */
export function classNamedBy(type: Node | null | undefined, reader: Reader): Chain {
  return typeOf(reader.chain(type?.type === "generic_type" ? type.firstNamedChild : type));
}

export const chains: Record<string, ChainReader> = {
  identifier: ownText,
  this: () => THIS,
  super: () => superOf(THIS),
  field_access(node, reader) {
    const object = reader.chain(field(node, "object"));
    const name = reader.text(field(node, "field"));
    return name === "this" ? instanceOf(object) : member(object, name);
  },
  method_invocation(node, reader) {
    const object = field(node, "object");
    const name = reader.text(field(node, "name")) + CALLABLE;
    return called(object ? member(reader.chain(object), name) : name, argumentCount(node));
  },
  explicit_constructor_invocation: (node, reader) =>
    called(member(reader.chain(field(node, "constructor")), CONSTRUCTOR), argumentCount(node)),
  method_reference(node, reader) {
    const name = reader.text(node.lastChild);
    return name === "new" ? firstChild(node, reader) : member(firstChild(node, reader), name + CALLABLE);
  },
  array_access: (node, reader) => elementOf(reader.chain(field(node, "array"))),
  parenthesized_expression: firstChild,
  ...each("cast_expression object_creation_expression", inField("type")),
  ...each("string_literal class_literal", () => EXTERNAL),

  type_identifier: (node, reader) => (reader.text(node) === "var" ? UNKNOWN : namedType(node, reader)),
  scoped_type_identifier: (node, reader) =>
    instanceOf(member(classNamedBy(node.firstNamedChild, reader), reader.text(node.lastNamedChild))),
  generic_type(node, reader) {
    if (!COLLECTIONS.has(reader.text(node.firstNamedChild))) return firstChild(node, reader);
    return listOf(reader.chain(childrenOf(node.lastNamedChild).at(-1)));
  },
  array_type: (node, reader) => listOf(reader.chain(field(node, "element"))),
  ...each("annotated_type wildcard", lastChild),
  type_bound: firstChild,
};

import type { Node } from "web-tree-sitter";
import {
  type Chain,
  called,
  EXTERNAL,
  elementOf,
  instanceOf,
  listOf,
  member,
  namespace,
  pathOf,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import type { Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { argumentCount, firstChild, inField, namedType, ownText } from "../declarations.js";
import { type ChainReader, each, words } from "../language.js";

/** The parts of `a::B<T>::c`. The first is empty after a leading `::`. */
export function segmentsOf(name: Node | null | undefined, reader: Reader): string[] {
  if (name?.type === "nested_namespace_specifier") return childrenOf(name).flatMap((part) => segmentsOf(part, reader));
  if (name?.type === "qualified_identifier")
    return [...segmentsOf(field(name, "scope"), reader), ...segmentsOf(field(name, "name"), reader)];
  const plain = name?.type.startsWith("template_") ? field(name, "name") : name;
  return [reader.text(plain).replace(/\s/g, "")];
}

export const nameChain = (segments: string[]): Chain =>
  segments[0] === "" ? pathOf(segments.slice(1), namespace("")) : pathOf(segments);

/** What has the members of its first type argument, or makes such a thing. */
const POINTERS = new Set(
  words("unique_ptr shared_ptr optional make_unique make_shared static_cast dynamic_cast const_cast reinterpret_cast"),
);
const COLLECTIONS = new Set(words("array deque list queue set span stack unordered_set vector"));

/** The value of `std::unique_ptr<T>` or the like. Undefined for any other name. */
function wrappedBy(name: Node | null, reader: Reader): Chain | undefined {
  const last = name?.type === "qualified_identifier" ? field(name, "name") : name;
  const [argument] = childrenOf(field(last, "arguments"));
  const template = argument && reader.text(field(last, "name"));
  if (!template || (last !== name && reader.text(field(name, "scope")) !== "std")) return undefined;
  if (POINTERS.has(template)) return reader.chain(argument);
  return COLLECTIONS.has(template) ? listOf(reader.chain(argument)) : undefined;
}

/** The value that a type describes. A qualified name has the same node as a type and as an expression. */
export function typeChain(type: Node | null | undefined, reader: Reader): Chain {
  if (type?.type !== "qualified_identifier" && type?.type !== "template_type") return reader.chain(type);
  return wrappedBy(type, reader) ?? instanceOf(nameChain(segmentsOf(type, reader)));
}

export const chains: Record<string, ChainReader> = {
  identifier: ownText,
  this: () => THIS,
  ...each("qualified_identifier template_function", (node, reader) => nameChain(segmentsOf(node, reader))),
  field_expression: (node, reader) =>
    member(reader.chain(field(node, "argument")), segmentsOf(field(node, "field"), reader).at(-1) ?? UNKNOWN),
  call_expression(node, reader) {
    const callee = field(node, "function");
    return wrappedBy(callee, reader) ?? called(reader.chain(callee), argumentCount(node));
  },
  subscript_expression: (node, reader) => elementOf(reader.chain(field(node, "argument"))),
  pointer_expression: inField("argument"),
  parenthesized_expression: firstChild,
  ...each("new_expression cast_expression compound_literal_expression type_descriptor", (node, reader) =>
    typeChain(field(node, "type"), reader),
  ),
  ...each("string_literal number_literal primitive_type sized_type_specifier", () => EXTERNAL),

  type_identifier: namedType,
  ...each("struct_specifier union_specifier class_specifier enum_specifier", (node, reader) =>
    field(node, "name") ? typeChain(field(node, "name"), reader) : UNKNOWN,
  ),
};

export interface Declarator {
  name: Node | undefined;
  /** If it declares a function, and not a pointer to one: the node with its parameters. */
  function: Node | undefined;
  isArray: boolean;
  isIndirect: boolean;
}

/** Reads what wraps the name in a declaration such as `*name[3] = value`. */
export function declaratorOf(outermost: Node | null | undefined): Declarator {
  const found: Declarator = { name: undefined, function: undefined, isArray: false, isIndirect: false };
  let node = outermost ?? undefined;
  for (
    ;
    node?.type.endsWith("_declarator");
    node = field(node, "declarator") ?? childrenOf(node).findLast(isDeclarator)
  ) {
    if (node.type === "function_declarator") found.function = node;
    if (node.type === "array_declarator") found.isArray = true;
    if (/pointer|reference/.test(node.type)) Object.assign(found, { function: undefined, isIndirect: true });
  }
  return { ...found, name: node };
}

const isDeclarator = ({ type }: Node) => /(declarator|identifier|_name)$/.test(type);

import type { Node } from "web-tree-sitter";
import {
  awaited,
  type Chain,
  called,
  classOf,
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
import { type ChainReader, each, words } from "../language.js";

/** Most attributes are just names and dots, and reading those as text spares many calls into the parser. */
const PLAIN_DOTTED = /^(?!True\.|False\.|None\.)[A-Za-z_]\w*(\.(?!__class__)\w+)+$/;

const orElse = (first: Chain, second: Chain) => (first === UNKNOWN ? second : first);

export const chains: Record<string, ChainReader> = {
  identifier: (node, reader) => reader.text(node),
  attribute(node, reader) {
    const text = reader.text(node);
    if (PLAIN_DOTTED.test(text)) return text.replaceAll(".", " ");
    const object = reader.chain(field(node, "object"));
    const name = reader.text(field(node, "attribute"));
    return name === "__class__" ? classOf(object) : member(object, name);
  },
  call(node, reader) {
    const callee = reader.chain(field(node, "function"));
    const argument = () => field(node, "arguments")?.firstNamedChild;
    if (callee === "super") return superOf(THIS);
    if (callee === "type") return classOf(reader.chain(argument()));
    if (callee === "cast" || callee === "typing cast") return typeChain(argument(), reader);
    return called(callee);
  },
  subscript: (node, reader) =>
    field(node, "subscript")?.type === "slice"
      ? reader.chain(field(node, "value"))
      : elementOf(reader.chain(field(node, "value"))),
  await: (node, reader) => awaited(reader.chain(node.firstNamedChild)),
  parenthesized_expression: (node, reader) => reader.chain(node.firstNamedChild),
  assignment: (node, reader) => reader.chain(field(node, "right")),
  // In `given or Default()`, the default is the side that names a type.
  boolean_operator: (node, reader) => orElse(reader.chain(field(node, "right")), reader.chain(field(node, "left"))),
  conditional_expression: (node, reader) =>
    orElse(reader.chain(node.firstNamedChild), reader.chain(node.lastNamedChild)),
  ...each(
    `string concatenated_string integer float true false list set tuple dictionary
     list_comprehension set_comprehension dictionary_comprehension`,
    () => EXTERNAL,
  ),
};

const TRANSPARENT = new Set(words("Optional Final ClassVar Annotated Required NotRequired Union"));
const COLLECTIONS = new Set(
  words(
    "list List set Set frozenset FrozenSet deque Sequence MutableSequence Collection Iterable Iterator Generator AsyncIterator",
  ),
);

/** The value that an annotation describes. It is read as text, because it may be in a string. */
export function typeChain(node: Node | null | undefined, reader: Reader): Chain {
  return node ? annotationChain(reader.text(node).replace(/["'\s]/g, "")) : UNKNOWN;
}

function annotationChain(annotation: string): Chain {
  const [, dotted, inner] = /^([\p{L}\d_.]+)(?:\[(.*)\])?$/u.exec(annotation.replace(/^None\||\|None$/g, "")) ?? [];
  if (!dotted) return UNKNOWN;
  const name = dotted.slice(dotted.lastIndexOf(".") + 1);
  if (name === "Self") return THIS;
  if (name === "Any" || name === "object" || name === "None") return UNKNOWN;
  if (inner !== undefined) {
    const only = () => annotationChain(inner.replace(name === "Union" ? /^None,|,None$/ : /,[^\]]*$/, ""));
    if (TRANSPARENT.has(name)) return only();
    if (COLLECTIONS.has(name) || inner.endsWith(",...")) return listOf(only());
    if (name === "type" || name === "Type") return classOf(only());
  }
  return instanceOf(dotted.replaceAll(".", " "));
}

/** The names that a target or a parameter binds. */
export function namesIn(target: Node | null): Node[] {
  if (!target || target.type === "attribute" || target.type === "subscript") return [];
  return target.type === "identifier" ? [target] : childrenOf(target).flatMap(namesIn);
}

import type { Node } from "web-tree-sitter";
import {
  type Chain,
  called,
  classOf,
  EXTERNAL,
  elementOf,
  instanceOf,
  member,
  namespace,
  pathOf,
  superOf,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import type { Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { firstChild, inField, ownText } from "../declarations.js";
import { CALLABLE, type ChainReader, each } from "../language.js";

/** A name with `\` between its parts, from the global namespace. */
export function absoluteName(written: string): Chain {
  const parts = written.split("\\").filter(Boolean);
  return pathOf(parts.slice(-1), namespace(parts.slice(0, -1).join(".")));
}

export function nameChain(written: string): Chain {
  if (written === "self" || written === "static") return classOf(THIS);
  if (written === "parent") return superOf(THIS);
  return written.startsWith("\\") ? absoluteName(written) : pathOf(written.split("\\"));
}

/** A member whose name is computed is unknown. */
function access(node: Node, memberName: (written: string) => string, reader: Reader): Chain {
  const written = field(node, "name");
  if (written?.type !== "name") return UNKNOWN;
  return member(reader.chain(field(node, "object") ?? field(node, "scope")), memberName(reader.text(written)));
}

export const chains: Record<string, ChainReader> = {
  ...each("name qualified_name relative_scope", (node, reader) => nameChain(reader.text(node).replace(/\s/g, ""))),
  variable_name: (node, reader) => (reader.text(node) === "$this" ? THIS : ownText(node, reader)),
  ...each("member_access_expression nullsafe_member_access_expression", (node, reader) =>
    access(node, (written) => `$${written}`, reader),
  ),
  scoped_property_access_expression: (node, reader) =>
    member(reader.chain(field(node, "scope")), reader.text(field(node, "name"))),
  class_constant_access_expression(node, reader) {
    const constant = reader.text(node.lastNamedChild);
    return constant === "class" ? firstChild(node, reader) : member(firstChild(node, reader), constant);
  },
  ...each("member_call_expression nullsafe_member_call_expression scoped_call_expression", (node, reader) =>
    called(access(node, (written) => written + CALLABLE, reader)),
  ),
  function_call_expression(node, reader) {
    const callee = field(node, "function");
    return callee?.type === "name" || callee?.type === "qualified_name"
      ? called(reader.chain(callee) + CALLABLE)
      : UNKNOWN;
  },
  ...each("object_creation_expression named_type", (node, reader) => instanceOf(firstChild(node, reader))),
  ...each("parenthesized_expression optional_type clone_expression", firstChild),
  ...each("union_type type_list", (node, reader) => {
    const types = childrenOf(node).filter((type) => !/^(null|false)$/.test(reader.text(type)));
    return types.length === 1 ? reader.chain(types[0]) : UNKNOWN;
  }),
  subscript_expression: (node, reader) => elementOf(firstChild(node, reader)),
  assignment_expression: inField("right"),
  ...each("string encapsed_string integer array_creation_expression", () => EXTERNAL),
};

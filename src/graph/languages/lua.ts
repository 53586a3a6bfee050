import type { Node } from "web-tree-sitter";
import { UNKNOWN } from "../facts/chain.js";
import type { Reader } from "../facts/reader.js";
import { childOfType, childrenOf, field } from "../facts/syntax.js";
import { declareValue } from "./declarations.js";
import { outlineOnly } from "./outline-only.js";

/** `name` is `f`, `M.f` or `Class:f`. `callable` is the function itself, which `node` is or assigns. */
function defineFunction(node: Node, name: Node | null | undefined, callable: Node, reader: Reader): void {
  const table = field(name, "table");
  if (table) reader.open(node).prefix = `${reader.text(table)}.`;
  reader.define({
    kind: name?.type === "method_index_expression" ? "method" : "function",
    name: reader.text(table ? name?.lastNamedChild : name),
    node,
    signature: reader.source.slice(node.startIndex, field(callable, "parameters")?.endIndex),
  });
}

export const lua = outlineOnly("lua", "", {
  function: (node, reader) => defineFunction(node, field(node, "name"), node, reader),
  field(node, reader) {
    const value = field(node, "value");
    const name = field(node, "name");
    if (value?.type === "function_definition" && name?.type === "identifier") defineFunction(node, name, value, reader);
  },
  assignment(node, reader) {
    const [name, other] = childrenOf(childOfType(node, "variable_list"));
    const [value] = childrenOf(childOfType(node, "expression_list"));
    if (other || !value) return;
    if (value.type === "function_definition") defineFunction(node, name, value, reader);
    else if (reader.scope === reader.module && name?.type === "identifier" && !/^require\b/.test(reader.text(value)))
      declareValue("constant", node, UNKNOWN, reader, { name: reader.text(name) });
  },
});

import type { Node } from "web-tree-sitter";
import { UNKNOWN } from "../facts/chain.js";
import type { Reader } from "../facts/reader.js";
import { childOfType, childrenOf, field, leadingOf } from "../facts/syntax.js";
import type { SymbolKind } from "../symbol.js";
import { declare, declareValue, functionKind } from "./declarations.js";
import type { Handler } from "./language.js";
import { outlineOnly } from "./outline-only.js";

const defineType =
  (kind: SymbolKind): Handler =>
  (node, reader) => {
    const name = field(node, "name") ?? childOfType(node, "identifier") ?? field(node, "class");
    const body = childrenOf(node).find(({ type }) => type.endsWith("_body"));
    const named = name ?? childOfType(node.firstNamedChild, "identifier");
    declare(kind, node, reader, { name: reader.text(named), signature: reader.header(node, body) });
  };

/** `Point.origin` is named `origin`, and the plain constructor after its class. */
function nameOf(signature: Node, reader: Reader): string {
  if (signature.type === "operator_signature") return /operator\s*[^\s(]+/.exec(reader.text(signature))?.[0] ?? "";
  return reader.text(childrenOf(signature).findLast(({ type }) => type === "identifier"));
}

/** The grammar makes the annotations, the signature and the body of a function siblings. */
function defineFunction(signature: Node, reader: Reader): void {
  const { parent } = signature;
  const head = parent?.type === "method_signature" || parent?.type === "declaration" ? parent : signature;
  const next = head.nextNamedSibling;
  const last = next?.type === "function_body" ? next : head;
  const [first = head] = leadingOf(head, "annotation");
  const kind = functionKind(reader);
  const header = reader.source.slice(head.startIndex, signature.endIndex);
  reader.define({ kind, name: nameOf(signature, reader), node: last, first, signature: header });
}

export const dart = outlineOnly("dart", "import_or_export", {
  class: defineType("class"),
  mixin: defineType("interface"),
  enum: defineType("enum"),
  function: defineFunction,
  alias(node, reader) {
    const equals = childOfType(node, "=")?.startIndex ?? Infinity;
    const name = childrenOf(node).findLast(({ type, startIndex }) => type === "type_identifier" && startIndex < equals);
    declareValue("type", node, UNKNOWN, reader, { name: reader.text(name) });
  },
  constant: (node, reader) =>
    void declareValue("constant", node, UNKNOWN, reader, { name: reader.text(node.firstNamedChild) }),
});

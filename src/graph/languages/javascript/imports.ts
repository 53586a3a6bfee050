import type { Node } from "web-tree-sitter";
import { type Chain, imported, member, openedAt } from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { destructure } from "./bindings.js";
import { EXPORTS, unquoted } from "./chains.js";
import { defineValue, nameOf, unwrapped } from "./definitions.js";

function sourceOf(node: Node | undefined, reader: Reader): Chain | undefined {
  const source = field(node, "source");
  if (!source) return undefined;
  const module = imported(unquoted(source, reader));
  reader.refer("imports", module);
  return module;
}

export function readImport(node: Node, reader: Reader): void {
  const [clause] = childrenOf(node);
  const module = sourceOf(node, reader) ?? sourceOf(clause, reader);
  if (!module) return;
  for (const part of childrenOf(clause)) {
    if (part.type === "identifier") {
      reader.importAs(reader.text(part), module, clause?.type === "import_clause" ? "default" : undefined, node);
    } else if (part.type === "namespace_import") {
      reader.importAs(reader.text(part.firstNamedChild), module, undefined, node);
    } else if (part.type === "named_imports") {
      for (const item of childrenOf(part)) reader.importAs(aliasOf(item, reader), module, nameOf(item, reader), node);
    }
  }
}

const aliasOf = (item: Node, reader: Reader) => unquoted(field(item, "alias"), reader) || nameOf(item, reader);

export function readExport(node: Node, reader: Reader): void {
  // In a namespace, every name is a member already.
  if (reader.scope !== reader.module) return;
  const offer = (name: string, chain: Chain) => reader.set(reader.exports, name, chain);
  const module = sourceOf(node, reader);
  const declaration = field(node, "declaration");
  const value = field(node, "value");
  const [clause] = childrenOf(node);
  if (declaration) {
    const isDefault = node.children.some(({ type }) => type === "default");
    for (const name of declaredNames(declaration, reader)) offer(isDefault ? "default" : name, name);
  } else if (value) {
    const name = nameOf(unwrapped(value), reader) || "default";
    const defined = defineValue(node, value, { kind: "function", name, anonymous: name === "default" }, reader);
    offer("default", defined ? openedAt(node) : reader.chain(value));
  } else if (clause?.type === "export_clause") {
    for (const item of childrenOf(clause)) {
      offer(aliasOf(item, reader), module ? member(module, nameOf(item, reader)) : nameOf(item, reader));
    }
  } else if (module) {
    offer(clause?.type === "namespace_export" ? unquoted(clause.firstNamedChild, reader) : Slot.reexports, module);
  } else {
    exportWhole(reader.chain(clause), reader);
  }
}

function declaredNames(declaration: Node, reader: Reader): string[] {
  if (field(declaration, "name")?.type.endsWith("identifier")) return [nameOf(declaration, reader)];
  if (declaration.type !== "variable_declarator")
    return childrenOf(declaration).flatMap((part) => declaredNames(part, reader));
  return destructure(field(declaration, "name"), "", reader).map(([name]) => name);
}

/** `module.exports = value` and `export = value`. */
export function exportWhole(value: Chain, reader: Reader): void {
  reader.set(reader.exports, Slot.value, value);
  reader.infer(reader.exports, "default", value);
}

/** `exports.name = value`. A default import of such a module is its exports. */
export function exportMember(name: string, value: Chain, reader: Reader): void {
  reader.set(reader.exports, name, value);
  reader.infer(reader.exports, "default", EXPORTS);
}

export function isImport(node: Node): boolean {
  if (node.type === "import_statement") return true;
  return /^(lexical_declaration|variable_declaration|expression_statement)$/.test(node.type) && REQUIRE.test(node.text);
}

const REQUIRE = /^((const|let|var)\s[^=]+=\s*)?require\([^()]*\)[\w$.]*;?$/;

import type { Node } from "web-tree-sitter";
import {
  called,
  constructed,
  EXTERNAL,
  instanceOf,
  member,
  pathOf,
  placeAt,
  superOf,
  THIS,
  UNKNOWN,
} from "../facts/chain.js";
import { Slot } from "../facts/facts.js";
import type { Reader } from "../facts/reader.js";
import { childOfType, childrenOf, field, fields } from "../facts/syntax.js";
import type { SymbolKind } from "../symbol.js";
import {
  argumentCount,
  declare,
  declareValue,
  firstChild,
  firstKnown,
  functionKind,
  inField,
  namedType,
  setArity,
  typeOf,
} from "./declarations.js";
import { importedPath, java } from "./java/java.js";
import { type ChainReader, CONSTRUCTOR, each, type Handler, type Language, words } from "./language.js";

const RECEIVERS = new Map([
  ["this", THIS],
  ["super", superOf(THIS)],
]);

const chains: Record<string, ChainReader> = {
  identifier: (node, reader) => RECEIVERS.get(reader.text(node)) ?? reader.text(node).replaceAll(" ", "_"),
  field_expression: (node, reader) => member(reader.chain(field(node, "value")), reader.chain(field(node, "field"))),
  call_expression(node, reader) {
    const callee = field(node, "function");
    // A second list of arguments belongs to the same call.
    if (callee?.type === "call_expression") return reader.chain(callee);
    return called(reader.chain(callee), field(node, "arguments")?.type === "arguments" ? argumentCount(node) : 1);
  },
  instance_expression: (node, reader) => constructed(typeOf(firstChild(node, reader))),
  generic_function: inField("function"),
  parenthesized_expression: firstChild,
  ...each("string interpolated_string_expression integer_literal", () => EXTERNAL),
  type_identifier: namedType,
  stable_type_identifier: (node, reader) => instanceOf(pathOf(reader.text(node).split("."))),
  generic_type: inField("type"),
};

function importDeclaration(node: Node, reader: Reader): void {
  const path = fields(node, "path").map((part) => reader.text(part));
  const last = node.lastNamedChild;
  const isPlain = last?.type === "identifier";
  const owner = isPlain ? path.slice(0, -1) : path;
  for (const item of last?.type === "namespace_selectors" ? childrenOf(last) : [last]) {
    const name = reader.text(field(item, "name") ?? item);
    if (item?.type === "namespace_wildcard") reader.set(reader.module, Slot.opens, importedPath(owner, true));
    else
      reader.importAs(
        reader.text(field(item, "alias")) || name,
        importedPath([...owner, name], false),
        undefined,
        node,
      );
  }
}

const defineType =
  (kind: SymbolKind): Handler =>
  (node, reader) => {
    if (!field(node, "name")) return;
    declare(kind, node, reader);
    for (const base of fields(field(node, "extend"), "type")) reader.inherit("inherits", typeOf(reader.chain(base)));
  };

const isInObject = (node: Node) => node.parent?.parent?.type === "object_definition";

function defineFunction(node: Node, reader: Reader): void {
  const { scope: owner } = reader;
  const scope = declare(functionKind(reader), node, reader);
  // To call an object is to call its `apply`.
  if (reader.text(field(node, "name")) === "apply" && isInObject(node))
    reader.set(owner, CONSTRUCTOR, placeAt(scope.key));
  const list = childOfType(node, "parameters");
  const returned = firstKnown(reader.chain(field(node, "return_type")), reader.chain(field(node, "body")));
  // One that takes no arguments is read like a value.
  reader.infer(scope, list ? Slot.returns : Slot.value, returned, node.endIndex - 1);
  const parameters = childrenOf(list).map((parameter) => ({
    type: reader.text(field(parameter, "type")),
    optional: field(parameter, "default_value") !== null,
    rest: reader.text(parameter).endsWith("*"),
  }));
  if (list) setArity(parameters, reader);
}

/** Binds the names in a pattern. One that starts with a capital is matched against, not bound. */
function bindPattern(pattern: Node | null | undefined, after: Node, reader: Reader): void {
  for (const name of pattern?.descendantsOfType("identifier") ?? [])
    if (!/^\p{Lu}/u.test(reader.text(name))) reader.bind(reader.text(name), UNKNOWN, after);
}

function value(node: Node, reader: Reader): void {
  const pattern = field(node, "pattern") ?? field(node, "name");
  const chain = firstKnown(reader.chain(field(node, "type")), reader.chain(field(node, "value")));
  const name = reader.text(pattern);
  // Scala keeps its constants at the top of a file, and in objects.
  const isShared = reader.scope === reader.module || isInObject(node);
  if (pattern?.type !== "identifier") bindPattern(pattern, node, reader);
  else if (isShared && node.type === "val_definition") declareValue("constant", node, chain, reader, { name });
  else reader.bind(name, chain, node, { declared: reader.scope.hasMembers });
}

const handlers: Record<string, Handler> = {
  file(node, reader) {
    const clauses = childrenOf(node).filter(({ type }) => type === "package_clause");
    reader.share(clauses.map((clause) => reader.text(field(clause, "name"))).join("."));
  },
  import: importDeclaration,
  class: defineType("class"),
  trait: defineType("interface"),
  enum: defineType("enum"),
  type: (node, reader) => void declareValue("type", node, reader.chain(field(node, "type")), reader),
  function: defineFunction,
  value,
  lambda(node, reader) {
    const pattern = field(node, "parameters") ?? field(node, "pattern");
    reader.open(node);
    if (pattern) bindPattern(pattern, pattern, reader);
  },
  enumerator: (node, reader) => bindPattern(node.firstNamedChild, node, reader),
};

export const scala: Language = {
  ...java,
  family: "scala",
  handlers,
  chains,
  callableSuffix: undefined,
  builtInMethods: new Set(
    words(`apply close collect contains equals exists filter find flatMap foldLeft foreach get getOrElse hashCode map
      mkString next read run toString update write`),
  ),
  collectionMethods: new Map(),
};

import type { Node } from "web-tree-sitter";
import {
  type Chain,
  called,
  EXTERNAL,
  elementOf,
  instanceOf,
  listOf,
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
import {
  bindField,
  bindTypeParameter,
  collectionMethods,
  declare,
  declareValue,
  firstChild,
  firstKnown,
  functionKind,
  inField,
  lastChild,
  ownText,
  setArity,
} from "./declarations.js";
import { type ChainReader, each, type Handler, type Language, words } from "./language.js";

const typeNamedBy = (type: Node | null | undefined, reader: Reader): Chain =>
  pathOf(childrenOf(type).flatMap((part) => (part.type === "type_identifier" ? reader.text(part) : [])));

/** Trailing closures are arguments too. */
const argumentCount = (suffix: Node | null) =>
  childrenOf(childOfType(suffix, "value_arguments")).length +
  childrenOf(suffix).filter(({ type }) => type === "lambda_literal").length;

const chains: Record<string, ChainReader> = {
  simple_identifier: (node, reader) => (reader.text(node) === "Self" ? THIS : ownText(node, reader)),
  self_expression: () => THIS,
  super_expression: () => superOf(THIS),
  navigation_expression: (node, reader) =>
    member(reader.chain(field(node, "target")), reader.text(field(field(node, "suffix"), "suffix"))),
  call_expression(node, reader) {
    const suffix = node.lastNamedChild;
    const callee = firstChild(node, reader);
    return reader.text(suffix?.firstChild?.firstChild) === "["
      ? elementOf(callee)
      : called(callee, argumentCount(suffix));
  },
  constructor_expression: (node, reader) =>
    called(typeNamedBy(node.firstNamedChild, reader), argumentCount(node.lastNamedChild)),
  ...each("try_expression await_expression", inField("expr")),
  ...each("as_expression type_annotation existential_type opaque_type", lastChild),
  ...each("postfix_expression optional_type", firstChild),
  ...each("line_string_literal integer_literal array_literal dictionary_literal", () => EXTERNAL),
  user_type: (node, reader) => (reader.text(node) === "Self" ? THIS : instanceOf(typeNamedBy(node, reader))),
  ...each("array_type dictionary_type", (node, reader) => listOf(lastChild(node, reader))),
};

function bindTypeParameters(node: Node, reader: Reader): void {
  for (const parameter of childrenOf(childOfType(node, "type_parameters")))
    bindTypeParameter(parameter.firstNamedChild, reader.chain(childOfType(parameter, "user_type")), node, reader);
}

function defineType(node: Node, reader: Reader): void {
  const keyword = reader.text(field(node, "declaration_kind"));
  if (keyword === "extension") {
    const type = typeNamedBy(field(node, "name"), reader);
    reader.extend(node, type, type.replaceAll(" ", "."));
  } else {
    declare(keyword === "protocol" ? "interface" : keyword === "enum" ? "enum" : "class", node, reader);
  }
  bindTypeParameters(node, reader);
  const kind = keyword === "protocol" ? "extends" : keyword === "extension" ? "implements" : "inherits";
  for (const base of childrenOf(node))
    if (base.type === "inheritance_specifier") reader.inherit(kind, typeNamedBy(base.firstNamedChild, reader));
}

function defineFunction(node: Node, reader: Reader): void {
  const kind = functionKind(reader);
  const name = /^(init|deinit|subscript)_/.exec(node.type)?.[1] ?? reader.text(field(node, "name"));
  const body = field(node, "body") ?? childOfType(node, "computed_property");
  const { children } = node;
  const scope = declare(kind, node, reader, { name, signature: reader.header(node, body) });
  bindTypeParameters(node, reader);
  const arrow = children.findIndex(({ type }) => type === "->");
  if (arrow >= 0) reader.set(scope, Slot.returns, reader.chain(children[arrow + 1]));
  // Overloads differ by their labels, so those stand for the types.
  const parameters = children.flatMap((child, at) => {
    if (child.type !== "parameter") return [];
    const rest = reader.text(child).endsWith("...");
    return { type: reader.text(child.firstNamedChild), optional: children[at + 1]?.type === "=", rest };
  });
  setArity(parameters, reader);
}

function property(node: Node, reader: Reader): void {
  const { scope } = reader;
  const patterns = fields(node, "name");
  const declared = firstKnown(reader.chain(childOfType(node, "type_annotation")), reader.chain(field(node, "value")));
  const value = patterns.length === 1 ? declared : UNKNOWN;
  const body = field(node, "computed_value");
  for (const identifier of patterns.flatMap((pattern) => pattern.descendantsOfType("simple_identifier"))) {
    const name = reader.text(identifier);
    reader.scope = scope;
    if (body && scope.hasMembers) {
      reader.set(
        declare(functionKind(reader), node, reader, { name, signature: reader.header(node, body) }),
        Slot.value,
        value,
      );
    } else if (scope === reader.module) declareValue("constant", node, value, reader, { name });
    else if (scope.hasMembers) bindField(name, value, reader);
    else reader.bind(name, value, node);
  }
}

const handlers: Record<string, Handler> = {
  // Which files make up a module is not known here, so all of them see each other.
  file: (_node, reader) => reader.share(""),
  type: defineType,
  function: defineFunction,
  property,
  alias: (node, reader) => void declareValue("type", node, lastChild(node, reader), reader),
  enumCase(node, reader) {
    for (const name of fields(node, "name")) reader.bind(reader.text(name), placeAt(reader.scope.key), name);
  },
  parameter: (node, reader) =>
    reader.bind(reader.text(field(node, "name")), node.namedChildCount > 1 ? lastChild(node, reader) : UNKNOWN, node),
  unwrapped(node, reader) {
    const value = node.nextSibling?.type === "=" && node.nextSibling.nextSibling;
    if (value) reader.bind(reader.text(node), reader.chain(value), value);
  },
  loop(node, reader) {
    const source = field(node, "collection") ?? node;
    const names = field(node, "item")?.descendantsOfType("simple_identifier") ?? [];
    reader.open(node);
    for (const name of names)
      reader.bind(reader.text(name), names.length === 1 ? elementOf(reader.chain(source)) : UNKNOWN, source);
  },
};

export const swift: Language = {
  family: "swift",
  handlers,
  chains,
  isImport: (node) => node.type === "import_declaration",
  classScope: "implicit-this",
  explicitExports: false,
  constructors: ["init"],
  builtInMethods: new Set(
    words(`append async cancel compactMap contains decode encode filter first flatMap forEach hash init insert joined lock
      map reduce remove removeAll resume sorted sync unlock write`),
  ),
  collectionMethods: collectionMethods("filter reversed sorted", "first last popLast removeFirst removeLast"),
  resolveModule: () => undefined,
};

import type { Node } from "web-tree-sitter";
import {
  type Chain,
  constructed,
  EXTERNAL,
  elementOf,
  instanceOf,
  listOf,
  member,
  namespace,
  pathOf,
  placeAt,
  UNKNOWN,
} from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childOfType, childrenOf, field, fields } from "../../facts/syntax.js";
import {
  argumentCount,
  bindAccessor,
  bindTypeParameter,
  collectionMethods,
  declare,
  declareValue,
  firstKnown,
  setArity,
} from "../declarations.js";
import { CALLABLE, CONSTRUCTOR, type Handler, type Language, words } from "../language.js";
import { chains, classNamedBy } from "./chains.js";

const dottedNameIn = (node: Node, reader: Reader) =>
  reader.text(childrenOf(node).find(({ type }) => type.endsWith("identifier"))).replace(/\s/g, "");

const hasModifier = (node: Node, ...modifiers: string[]) =>
  modifiers.some((modifier) => childOfType(childOfType(node, "modifiers"), modifier));

/** An import's package ends where a name starts with a capital, or else before the name that it brings in. */
export function importedPath(parts: string[], isStar: boolean): Chain {
  const firstType = parts.findIndex((part) => /^\p{Lu}/u.test(part));
  const packageLength = firstType >= 0 ? firstType : parts.length - Number(!isStar);
  return pathOf(parts.slice(packageLength), namespace(parts.slice(0, packageLength).join(".")));
}

function importDeclaration(node: Node, reader: Reader): void {
  const parts = dottedNameIn(node, reader).split(".");
  const isStar = childOfType(node, "asterisk") !== undefined;
  const chain = importedPath(parts, isStar);
  if (isStar) {
    reader.set(reader.module, Slot.opens, chain);
    reader.refer("imports", chain);
    return;
  }
  const suffixes = childOfType(node, "static") ? ["", CALLABLE] : [""];
  for (const suffix of suffixes) reader.importAs(parts.at(-1) + suffix, chain + suffix, undefined, node);
}

function bindTypeParameters(node: Node, reader: Reader): void {
  for (const parameter of childrenOf(field(node, "type_parameters")))
    bindTypeParameter(
      childOfType(parameter, "type_identifier"),
      reader.chain(childOfType(parameter, "type_bound")),
      node,
      reader,
    );
}

function defineType(kind: "class" | "interface" | "enum", node: Node, reader: Reader): void {
  declare(kind, node, reader);
  bindTypeParameters(node, reader);
  const superclass = field(node, "superclass")?.firstNamedChild;
  if (superclass) reader.inherit("extends", classNamedBy(superclass, reader));
  const interfaces = field(node, "interfaces") ?? childOfType(node, "extends_interfaces");
  for (const type of childrenOf(interfaces?.firstNamedChild))
    reader.inherit(kind === "interface" ? "extends" : "implements", classNamedBy(type, reader));
  // A record's components are its fields, and each has an accessor.
  for (const component of childrenOf(field(node, "parameters"))) {
    const name = reader.text(field(component, "name"));
    bindAccessor(name + CALLABLE, reader.chain(field(component, "type")), component, reader);
  }
}

function defineMethod(node: Node, reader: Reader): void {
  const isConstructor = node.type.endsWith("constructor_declaration");
  const scope = declare("method", node, reader, isConstructor ? { boundAs: CONSTRUCTOR } : {});
  if (isConstructor || hasModifier(node, "static", "private")) scope.overrides = UNKNOWN;
  bindTypeParameters(node, reader);
  reader.set(scope, Slot.returns, reader.chain(field(node, "type")));
  const list = field(node, "parameters") ?? field(node.parent?.parent, "parameters");
  const parameters = childrenOf(list).filter(({ type }) => type !== "receiver_parameter");
  setArity(
    parameters.map((each) => ({ type: reader.text(typeIn(each)), rest: each.type === "spread_parameter" })),
    reader,
  );
}

const typeIn = (declaration: Node) =>
  field(declaration, "type") ?? childrenOf(declaration).find(({ type }) => type !== "modifiers");

function variables(node: Node, reader: Reader): void {
  const { scope } = reader;
  const declared = reader.chain(field(node, "type"));
  const isConstant =
    node.type === "constant_declaration" || (hasModifier(node, "static") && hasModifier(node, "final"));
  for (const declarator of fields(node, "declarator")) {
    const name = reader.text(field(declarator, "name"));
    const value =
      declared === UNKNOWN ? reader.chain(field(declarator, "value")) : withDimensions(declared, declarator);
    reader.scope = scope;
    if (isConstant) declareValue("constant", node, value, reader, { name });
    else reader.bind(name, value, declarator, { declared: scope.hasMembers });
  }
}

const withDimensions = (type: Chain, declarator: Node) => (field(declarator, "dimensions") ? listOf(type) : type);

function bindName(node: Node, value: Chain, reader: Reader, after = node): void {
  const name = field(node, "name");
  if (name) reader.bind(reader.text(name), value, after);
}

/** The body after `new Base()` or after an enum's constant. */
function anonymousClass(body: Node, reader: Reader): void {
  const type = field(body.parent, "type");
  const base = type ? classNamedBy(type, reader) : placeAt(reader.enclosing("enum").key);
  const scope = reader.open(body, "class", `${reader.scope.prefix}<anonymous>`);
  reader.set(scope, Slot.bases, base, scope.parent);
}

const handlers: Record<string, Handler> = {
  program(node, reader) {
    const declaration = childOfType(node, "package_declaration");
    reader.share(declaration ? dottedNameIn(declaration, reader) : "");
  },
  import: importDeclaration,
  class: (node, reader) => defineType("class", node, reader),
  interface: (node, reader) => defineType("interface", node, reader),
  enum: (node, reader) => defineType("enum", node, reader),
  method: defineMethod,
  variables,
  anonymousClass,
  enumConstant(node, reader) {
    declareValue("constant", node, instanceOf(placeAt(reader.scope.key)), reader);
  },
  parameter: (node, reader) => bindName(node, withDimensions(reader.chain(field(node, "type")), node), reader),
  rest: (node, reader) => bindName(node.lastNamedChild ?? node, listOf(reader.chain(typeIn(node))), reader),
  caught(node, reader) {
    const types = childrenOf(childOfType(node, "catch_type"));
    bindName(node, reader.chain(types.length === 1 ? types[0] : null), reader);
  },
  instanceof: (node, reader) => bindName(node, reader.chain(field(node, "right")), reader),
  pattern: (node, reader) => reader.bind(reader.text(node.lastNamedChild), reader.chain(node.firstNamedChild), node),
  resource(node, reader) {
    const declared = reader.chain(field(node, "type"));
    bindName(node, firstKnown(declared, reader.chain(field(node, "value"))), reader);
  },
  loop(node, reader) {
    const declared = reader.chain(field(node, "type"));
    const source = field(node, "value") ?? node;
    reader.open(node);
    bindName(node, firstKnown(declared, elementOf(reader.chain(source))), reader, source);
  },
  lambda(node, reader) {
    const parameters = field(node, "parameters");
    reader.open(node);
    for (const name of parameters?.type === "identifier" ? [parameters] : childrenOf(parameters))
      if (name.type === "identifier") reader.bind(reader.text(name), UNKNOWN, name);
  },
  new: (node, reader) =>
    reader.refer("calls", constructed(classNamedBy(field(node, "type"), reader), argumentCount(node))),
  annotation: (node, reader) => reader.refer("references", pathOf(dottedNameIn(node, reader).split("."))),
};

export const java: Language = {
  family: "java",
  handlers,
  chains,
  isImport: (node) => node.type === "import_declaration",
  classScope: "implicit-this",
  callableSuffix: CALLABLE,
  // The first part of a fully qualified name.
  undeclared: (name) => (/^[a-z]\w*$/.test(name) ? member(namespace(""), name) : EXTERNAL),
  explicitExports: false,
  constructors: [CONSTRUCTOR],
  builtInMethods: new Set([
    CONSTRUCTOR,
    ...words(`accept add append apply build call charAt clear close compareTo contains equals flush forEach get getClass
      getKey getMessage getName getValue hashCode hasNext isEmpty iterator length name next put read remove run set size
      stream toString valueOf values write`).map((name) => name + CALLABLE),
  ]),
  collectionMethods: collectionMethods(
    "filter findAny findFirst iterator sorted stream subList toList values",
    "get getFirst getLast getOrDefault next orElse orElseThrow peek poll pop",
    CALLABLE,
  ),
  resolveModule: () => undefined,
};

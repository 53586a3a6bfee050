import type { Node } from "web-tree-sitter";
import {
  constructed,
  EXTERNAL,
  elementOf,
  imported,
  instanceOf,
  member,
  namespace,
  placeAt,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childOfType, childrenOf, field } from "../../facts/syntax.js";
import { declare, declareValue, firstKnown, typeOf } from "../declarations.js";
import { joinPath } from "../folders.js";
import { CALLABLE, type Handler, type Language, words } from "../language.js";
import { absoluteName, chains } from "./chains.js";
import { documented } from "./docblocks.js";

const CONSTRUCTOR = `__construct${CALLABLE}`;

/** Without braces, a namespace lasts until the next one. */
function openNamespace(node: Node, reader: Reader): void {
  const name = reader.text(field(node, "name")).replaceAll("\\", ".");
  reader.scope = reader.module;
  const scope = reader.open(node, "namespace", name);
  if (!field(node, "body")) scope.end = Infinity;
  reader.share(name);
}

function use(clause: Node, reader: Reader): void {
  const group = clause.parent?.type === "namespace_use_group" ? clause.parent.parent : null;
  const path = `${reader.text(childOfType(group, "namespace_name"))}\\${reader.text(clause.firstNamedChild)}`;
  const isFunction = [clause, group, clause.parent?.firstNamedChild].some((node) => childOfType(node, "function"));
  const suffix = isFunction ? CALLABLE : "";
  const name = reader.text(field(clause, "alias")) || path.replace(/^.*\\/, "");
  reader.importAs(name + suffix, absoluteName(path) + suffix, undefined, clause);
}

function defineType(kind: "class" | "interface" | "enum", node: Node, reader: Reader): void {
  declare(kind, node, reader);
  for (const base of childrenOf(childOfType(node, "base_clause"))) reader.inherit("extends", reader.chain(base));
  for (const base of childrenOf(childOfType(node, "class_interface_clause")))
    reader.inherit("implements", reader.chain(base));
}

function defineFunction(kind: "function" | "method", node: Node, reader: Reader): void {
  const scope = declare(kind, node, reader);
  const returns = field(node, "return_type");
  if (reader.text(field(node, "name")) + CALLABLE === CONSTRUCTOR) scope.overrides = UNKNOWN;
  const declared = reader.text(returns) === "static" ? THIS : reader.chain(returns);
  const value = firstKnown(declared, documented(node, "return", reader));
  if (returns || value !== UNKNOWN) reader.set(scope, Slot.returns, value);
}

/** A parameter or a caught exception. */
function parameter(node: Node, reader: Reader): void {
  const name = reader.text(field(node, "name")).replace("&", "");
  const type = firstKnown(reader.chain(field(node, "type")), documented(node.parent?.parent, "param", reader, name));
  const value = node.type === "variadic_parameter" ? EXTERNAL : type;
  reader.bind(name, value, field(node, "name") ?? node);
  if (node.type === "property_promotion_parameter") reader.assignField(member(THIS, name), value, true);
}

function assignment(node: Node, reader: Reader): void {
  const target = field(node, "left");
  if (target?.type === "variable_name") {
    const name = reader.text(target);
    const value = firstKnown(documented(node.parent, "var", reader, name), reader.chain(node));
    reader.bind(name, value, node, { local: true });
  } else if (target?.type === "list_literal") forget(target, node, reader);
  else reader.assignField(reader.chain(target), reader.chain(node));
}

function forget(pattern: Node | undefined, after: Node, reader: Reader): void {
  for (const variable of pattern?.descendantsOfType("variable_name") ?? [])
    reader.bind(reader.text(variable), UNKNOWN, after, { local: true });
}

const handlers: Record<string, Handler> = {
  program(node, reader) {
    if (!childOfType(node, "namespace_definition")) reader.share("");
  },
  namespace: openNamespace,
  use,
  require(node, reader) {
    const path = /^[\s(]*(?:__DIR__\s*\.\s*)?['"]\/?([^'"$]+)['"][\s)]*$/.exec(reader.text(node.firstNamedChild))?.[1];
    if (path) reader.refer("imports", imported(path));
  },
  class: (node, reader) => defineType("class", node, reader),
  interface: (node, reader) => defineType("interface", node, reader),
  enum: (node, reader) => defineType("enum", node, reader),
  anonymousClass(body, reader) {
    const scope = reader.open(body, "class", `${reader.scope.prefix}<anonymous>`);
    for (const clause of ["base_clause", "class_interface_clause"])
      for (const base of childrenOf(childOfType(body.parent, clause)))
        reader.set(scope, Slot.bases, reader.chain(base), scope.parent);
  },
  traits(node, reader) {
    for (const trait of childrenOf(node)) reader.inherit("implements", reader.chain(trait), Slot.mixins);
  },
  function: (node, reader) => defineFunction("function", node, reader),
  method: (node, reader) => defineFunction("method", node, reader),
  constant(node, reader) {
    const { scope } = reader;
    declareValue("constant", node.parent ?? node, UNKNOWN, reader, { name: reader.text(node.firstNamedChild) });
    reader.scope = scope;
  },
  case: (node, reader) =>
    reader.set(reader.scope, reader.text(field(node, "name")), instanceOf(placeAt(reader.scope.key))),
  property(node, reader) {
    const type = field(node.parent, "type");
    const value = firstKnown(reader.chain(type), documented(node.parent, "var", reader));
    reader.bind(reader.text(field(node, "name")), value, node, { declared: type !== null || value !== UNKNOWN });
  },
  parameter,
  assignment,
  loop(node, reader) {
    const [source = node, target] = childrenOf(node);
    forget(target, source, reader);
    const element = target?.type === "pair" ? target.lastNamedChild : target;
    if (element?.type === "variable_name")
      reader.bind(reader.text(element), elementOf(reader.chain(source)), source, { local: true });
  },
  return(node, reader) {
    if (!reader.scope.hasMembers && reader.scope.kind !== "block")
      reader.infer(reader.scope, Slot.returns, reader.chain(node.firstNamedChild));
  },
  new: (node, reader) => reader.refer("calls", constructed(typeOf(reader.chain(node)))),
};

export const php: Language = {
  family: "php",
  handlers,
  chains,
  isImport: (node) => node.type === "namespace_use_declaration",
  classScope: "closed",
  callableSuffix: CALLABLE,
  // A function falls back on the global namespace, and a class does not.
  undeclared: (name) => (name.endsWith(CALLABLE) ? member(namespace(""), name) : EXTERNAL),
  explicitExports: false,
  constructors: [CONSTRUCTOR],
  builtInMethods: new Set(
    words("__construct __toString add count current execute fetch format get getCode getMessage getName next set").map(
      (name) => name + CALLABLE,
    ),
  ),
  collectionMethods: new Map(),
  resolveModule(specifier, folder, files) {
    const path = joinPath(folder, specifier);
    return files.has(path) ? { path } : undefined;
  },
};

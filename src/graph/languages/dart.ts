import type { Node } from "web-tree-sitter";
import {
  type Chain,
  called,
  EXTERNAL,
  elementOf,
  imported,
  instanceOf,
  listOf,
  member,
  pathOf,
  superOf,
  THIS,
  UNKNOWN,
} from "../facts/chain.js";
import { Slot } from "../facts/facts.js";
import type { Reader } from "../facts/reader.js";
import { childOfType, childrenOf, field, leadingOf } from "../facts/syntax.js";
import type { SymbolKind } from "../symbol.js";
import {
  collectionMethods,
  declare,
  declareValue,
  firstKnown,
  functionKind,
  lastChild,
  ownText,
} from "./declarations.js";
import { folderOf, joinPath } from "./folders.js";
import {
  type ChainReader,
  CONSTRUCTOR,
  each,
  type Files,
  type Handler,
  type Language,
  type ModuleTarget,
  words,
} from "./language.js";

/** The grammar has no node for `a.b(c)`: it makes `a`, `.b` and `(c)` siblings. Each stands for the expression so far. */
function selected(node: Node, reader: Reader): Chain {
  const before = reader.chain(node.previousNamedSibling);
  const selector = node.type === "selector" ? node.firstNamedChild : node;
  if (!selector) return before;
  if (selector.type === "argument_part") return called(before);
  const name = childOfType(selector, "identifier");
  return name ? member(before, reader.text(name)) : elementOf(before);
}

const chains: Record<string, ChainReader> = {
  identifier: ownText,
  this: () => THIS,
  super: () => superOf(THIS),
  ...each("selector unconditional_assignable_selector conditional_assignable_selector", selected),
  ...each("new_expression const_object_expression", (node, reader) =>
    called(pathOf(childrenOf(node).flatMap((part) => (part.type.endsWith("identifier") ? reader.text(part) : [])))),
  ),
  ...each("unary_expression await_expression parenthesized_expression", lastChild),
  ...each("string_literal list_literal set_or_map_literal", () => EXTERNAL),
  type_identifier: (node, reader) => instanceOf(reader.text(node)),
};

/** The type that is written among a declaration's children. A future stands for its value, as it will be awaited. */
function typeIn(node: Node | null | undefined, reader: Reader): Chain {
  const name = childrenOf(node).flatMap((part) => (part.type === "type_identifier" ? reader.text(part) : []));
  const argument = () => typeIn(childOfType(node, "type_arguments"), reader);
  if (/^Future(Or)?$/.test(name.join())) return argument();
  if (/^(List|Set|Iterable)$/.test(name.join())) return listOf(argument());
  return name.length === 0 || name[0] === "dynamic" ? UNKNOWN : instanceOf(pathOf(name));
}

function directive(node: Node, reader: Reader): void {
  const library = imported(reader.text(node.descendantsOfType("uri")[0]).slice(1, -1));
  const prefix = node.type === "import_specification" && childOfType(node, "identifier");
  reader.refer("imports", library);
  if (prefix) reader.bind(reader.text(prefix), library, node, { declared: true });
  else reader.set(reader.module, node.type === "import_specification" ? Slot.opens : Slot.reexports, library);
}

const defineType =
  (kind: SymbolKind): Handler =>
  (node, reader) => {
    const name = field(node, "name") ?? childOfType(node, "identifier") ?? field(node, "class");
    const body = childrenOf(node).find(({ type }) => type.endsWith("_body"));
    const named = name ?? childOfType(node.firstNamedChild, "identifier");
    declare(kind, node, reader, {
      name: reader.text(named),
      signature: reader.header(node, body),
      anonymous: !field(node, "name") && kind === "class",
    });
    const superclass = field(node, "superclass");
    const typesIn = (list: Node | null | undefined) =>
      childrenOf(list).flatMap((type) => (type.type === "type_identifier" ? reader.text(type) : []));
    for (const mixin of typesIn(childOfType(superclass, "mixins"))) reader.inherit("implements", mixin, Slot.mixins);
    if (typesIn(superclass).length > 0) reader.inherit("extends", pathOf(typesIn(superclass)));
    for (const type of typesIn(field(node, "interfaces"))) reader.inherit("implements", type);
  };

/** The annotations, the signature and the body of a function are siblings too. `Point.origin` is named `origin`. */
function defineFunction(signature: Node, reader: Reader): void {
  const { parent } = signature;
  const head = parent?.type === "method_signature" || parent?.type === "declaration" ? parent : signature;
  const next = head.nextNamedSibling;
  const names = childrenOf(signature).filter(({ type }) => type === "identifier");
  for (const name of names) reader.claim(name);
  const isConstructor = signature.type.endsWith("constructor_signature");
  const scope = reader.define({
    kind: functionKind(reader),
    name: /\boperator\s*[^\w\s(]+(?=\s*\()/.exec(reader.text(signature))?.[0] ?? reader.text(names.at(-1)),
    node: next?.type === "function_body" ? next : head,
    first: leadingOf(head, "annotation")[0] ?? head,
    signature: reader.source.slice(head.startIndex, signature.endIndex),
    boundAs: isConstructor && names.length === 1 ? CONSTRUCTOR : undefined,
    anonymous: signature.type === "setter_signature",
  });
  if (isConstructor) scope.overrides = UNKNOWN;
  const returned = isConstructor ? instanceOf(reader.text(names[0])) : typeIn(signature, reader);
  reader.set(scope, signature.type === "getter_signature" ? Slot.value : Slot.returns, returned);
}

/** `typed` is the node that holds the type: the variable itself, or the declaration of several. */
function bindVariable(node: Node, typed: Node | null | undefined, reader: Reader): void {
  const name = childOfType(node, "identifier");
  if (!name) return;
  reader.claim(name);
  const assigned = childOfType(node, "=") ? lastChild(node, reader) : UNKNOWN;
  const isListed = typed !== node && typed?.type !== "declaration";
  const value = firstKnown(isListed ? UNKNOWN : typeIn(typed, reader), assigned);
  if (node.type === "static_final_declaration")
    declareValue("constant", node, value, reader, { name: reader.text(name) });
  else reader.bind(reader.text(name), value, node, { declared: reader.scope.hasMembers });
}

const handlers: Record<string, Handler> = {
  directive,
  class: defineType("class"),
  mixin: defineType("interface"),
  enum: defineType("enum"),
  function: defineFunction,
  alias(node, reader) {
    const equals = childOfType(node, "=")?.startIndex ?? Infinity;
    const name = childrenOf(node).findLast(({ type, startIndex }) => type === "type_identifier" && startIndex < equals);
    declareValue("type", node, UNKNOWN, reader, { name: reader.text(name) });
  },
  variable: (node, reader) => bindVariable(node, node, reader),
  listed: (node, reader) => bindVariable(node, node.parent?.parent, reader),
  loop(node, reader) {
    const name = field(node, "name");
    const value = firstKnown(typeIn(node, reader), elementOf(lastChild(node, reader)));
    if (name) reader.bind(reader.text(name), value, node);
  },
  selector(node, reader) {
    const isCall = node.firstNamedChild?.type === "argument_part";
    reader.refer(isCall ? "calls" : "references", reader.chain(node));
  },
  name: (node, reader) => reader.claim(node.firstNamedChild ?? node),
};

const packageName = (pubspec: string) => /^name:\s*["']?(\w+)/m.exec(pubspec)?.[1];

function resolveModule(specifier: string, folder: string, files: Files): ModuleTarget | undefined {
  const [, name, rest = ""] = /^package:(\w+)\/(.*)/.exec(specifier) ?? [];
  const pubspecs = name ? files.named("pubspec.yaml").filter((path) => files.read(path, packageName) === name) : [];
  const candidates = name
    ? pubspecs.map((path) => joinPath(folderOf(path), "lib", rest))
    : [joinPath(folder, specifier)];
  const path = candidates.find((each) => files.has(each));
  return path === undefined ? undefined : { path };
}

export const dart: Language = {
  family: "dart",
  handlers,
  chains,
  isImport: (node) => node.type === "import_or_export",
  classScope: "implicit-this",
  explicitExports: false,
  constructors: [CONSTRUCTOR],
  builtInMethods: new Set(
    words(`add addAll call cancel clear close contains dispose forEach insert join listen map remove split then toList
      toString where write`),
  ),
  collectionMethods: collectionMethods("toList where", "firstWhere removeAt removeLast"),
  resolveModule,
};

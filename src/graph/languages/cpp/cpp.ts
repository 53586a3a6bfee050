import type { Node } from "web-tree-sitter";
import {
  type Chain,
  constructed,
  EXTERNAL,
  elementOf,
  imported,
  listOf,
  namespace,
  placeAt,
  UNKNOWN,
} from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childOfType, childrenOf, field, fields } from "../../facts/syntax.js";
import {
  argumentCount,
  bindField,
  collectionMethods,
  declare,
  declareValue,
  firstKnown,
  inNamespace,
  typeOf,
} from "../declarations.js";
import { CONSTRUCTOR, type Handler, type Language, words } from "../language.js";
import { chains, declaratorOf, nameChain, segmentsOf, typeChain } from "./chains.js";
import { prepareC, prepareCpp, prepareHeader } from "./dialects.js";
import {
  bindTemplateParameters,
  declareElsewhere,
  defineFunction,
  initializer,
  offerToLinker,
  withTemplate,
} from "./functions.js";
import { resolveModule } from "./includes.js";

function openNamespace(node: Node, reader: Reader): void {
  // What is in an inline or unnamed namespace is in the one around it too.
  if (childOfType(node, "inline") || !field(node, "name")) return;
  for (const part of segmentsOf(field(node, "name"), reader)) {
    const name = inNamespace(part, reader);
    reader.open(node, "namespace", name);
    reader.share(name);
  }
}

function using(node: Node, reader: Reader): void {
  const segments = segmentsOf(node.lastNamedChild, reader);
  const chain = nameChain(segments);
  if (childOfType(node, "namespace")) reader.set(reader.enclosing("namespace"), Slot.opens, chain);
  // In a class it names an inherited member, which is found without it.
  else if (reader.scope.kind !== "class") reader.importAs(segments.at(-1) ?? "", chain, undefined, node);
}

/** The name that `typedef struct { … } name` gives, which is the one that code uses. */
function typedefNameOf(specifier: Node | null, reader: Reader): string | undefined {
  const declarator = specifier?.parent?.type === "type_definition" && field(specifier.parent, "declarator");
  return declarator && declarator.type === "type_identifier" && field(specifier, "body")
    ? reader.text(declarator)
    : undefined;
}

function specifier(node: Node, reader: Reader): void {
  const tag = segmentsOf(field(node, "name"), reader).at(-1) ?? "";
  const { scope: outer } = reader;
  const isShared = outer.namespace !== undefined;
  if (!field(node, "body")) {
    if (isShared && tag) declareElsewhere(tag, reader);
    return;
  }
  const alias = typedefNameOf(node, reader);
  const name = alias ?? tag;
  const kind = node.type === "enum_specifier" ? "enum" : "class";
  if (!name) return void (kind === "class" && outer.kind !== "class" && reader.open(node, kind));
  const whole = alias && node.parent ? node.parent : withTemplate(node);
  const scope = declare(kind, node, reader, { name, first: whole, last: whole });
  if (isShared && tag && tag !== name) reader.publish(namespace(inNamespace("", reader)), tag, placeAt(scope.key));
  if (isShared) offerToLinker(tag || name, scope.key, node, reader);
  bindTemplateParameters(node, reader);
  for (const base of childrenOf(childOfType(node, "base_class_clause")))
    if (base.type !== "access_specifier") reader.inherit("extends", nameChain(segmentsOf(base, reader)));
}

function typedef(node: Node, reader: Reader): void {
  const { scope } = reader;
  const type = field(node, "type");
  const defined = typedefNameOf(type, reader) ?? reader.text(field(type, "name"));
  for (const declarator of fields(node, "declarator")) {
    const name = reader.text(declaratorOf(declarator).name);
    if (name && name !== defined) declareValue("type", node, typeChain(type, reader), reader, { name });
    reader.scope = scope;
  }
}

function declaration(node: Node, reader: Reader): void {
  const { scope } = reader;
  const type = typeChain(field(node, "type"), reader);
  for (const each of fields(node, "declarator")) {
    reader.scope = scope;
    const declarator = declaratorOf(each);
    const name = segmentsOf(declarator.name, reader).join(".");
    const declared = declarator.isArray ? listOf(type) : type;
    if (!scope.hasMembers) local(each, declared, reader);
    else if (declarator.function && field(node, "default_value")) defineFunction(node, reader);
    // A method that is defined elsewhere still hides any function of its name.
    else if (scope.kind === "class") bindField(name, declarator.function ? UNKNOWN : declared, reader);
    else if (declarator.function || /^extern\b/.test(reader.text(node))) declareElsewhere(name, reader);
    else if (name) offerToLinker(name, declareValue("constant", node, declared, reader, { name }).key, node, reader);
  }
}

/** In a function, `Type name(a)` looks like a prototype and is nearly always a variable. */
function local(node: Node, type: Chain, reader: Reader): void {
  const { name, function: call, isIndirect } = declaratorOf(node);
  if (call && type === EXTERNAL) return;
  const value = field(node, "value");
  const isAssigned = childOfType(node, "=") !== undefined;
  if (!isIndirect && !isAssigned)
    reader.refer("calls", constructed(typeOf(type), childrenOf(value ?? field(call, "parameters")).length));
  reader.bind(reader.text(name), firstKnown(type, reader.chain(value)), node);
}

function parameter(node: Node, reader: Reader): void {
  const { name, isArray } = declaratorOf(field(node, "declarator"));
  const type = typeChain(field(node, "type"), reader);
  if (name && !reader.scope.hasMembers) reader.bind(reader.text(name), isArray ? listOf(type) : type, node);
}

function macro(node: Node, reader: Reader): void {
  const isFunction = node.type === "preproc_function_def";
  if (reader.scope.namespace === undefined || !(isFunction || field(node, "value"))) return;
  const signature = reader.header(node, isFunction ? field(node, "value") : undefined).replace(/\\\s*$/, "");
  declare(isFunction ? "function" : "constant", node, reader, { signature });
}

const handlers: Record<string, Handler> = {
  file: (_node, reader) => reader.share(""),
  include(node, reader) {
    const header = imported(reader.text(field(node, "path")));
    reader.set(reader.module, Slot.includes, header);
    reader.refer("imports", header);
  },
  namespace: openNamespace,
  namespaceAlias: (node, reader) =>
    reader.bind(reader.text(field(node, "name")), nameChain(segmentsOf(node.lastNamedChild, reader)), node),
  using,
  specifier,
  typedef,
  alias(node, reader) {
    declareValue("type", node, reader.chain(field(node, "type")), reader, { first: withTemplate(node) });
    bindTemplateParameters(node, reader);
  },
  macro,
  function: defineFunction,
  declaration,
  parameter,
  initializer,
  friend: (node, reader) => reader.claim(childOfType(node, "declaration") ?? node),
  loop(node, reader) {
    const source = field(node, "right") ?? node;
    const value = firstKnown(typeChain(field(node, "type"), reader), elementOf(reader.chain(source)));
    reader.open(node);
    reader.bind(reader.text(declaratorOf(field(node, "declarator")).name), value, source);
  },
  new: (node, reader) => reader.refer("calls", constructed(typeOf(reader.chain(node)), argumentCount(node))),
  maker(node, reader) {
    const isMaker = /^(std::)?make_(unique|shared)</.test(reader.text(field(node, "function")));
    if (isMaker) reader.refer("calls", constructed(typeOf(reader.chain(node)), argumentCount(node)));
  },
};

export const cpp: Language = {
  family: "c",
  handlers,
  chains,
  isImport: (node) => node.type === "preproc_include",
  prepare: prepareCpp,
  classScope: "implicit-this",
  needsInclude: true,
  explicitExports: false,
  constructors: [CONSTRUCTOR],
  builtInMethods: new Set([
    CONSTRUCTOR,
    ...words(`append at back begin c_str clear close count data empty end erase find front get insert length lock open pop
      push push_back read release reset resize size str swap unlock value write`),
  ]),
  collectionMethods: collectionMethods("data", "at back front top"),
  resolveModule,
};

export const c: Language = { ...cpp, prepare: prepareC };
export const header: Language = { ...cpp, prepare: prepareHeader };

import type { Node } from "web-tree-sitter";
import {
  called,
  classOf,
  constructed,
  elementOf,
  member,
  namespace,
  superOf,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childOfType, childrenOf, field } from "../../facts/syntax.js";
import {
  argumentCount,
  bindField,
  bindTypeParameter,
  collectionMethods,
  declare,
  declareValue,
  firstKnown,
  inNamespace,
  type Parameter,
  setArity,
} from "../declarations.js";
import { CONSTRUCTOR, type Handler, type Language, words } from "../language.js";
import { chains, typeChain, withTypeCount } from "./chains.js";
import { defineRoute } from "./routes.js";

/** Holds, under one name, what every `global using` opens. */
const GLOBAL_USINGS = namespace("<global>");

const hasModifier = (node: Node | null, modifier: string, reader: Reader) =>
  node?.children.some((child) => child.type === "modifier" && reader.text(child) === modifier) ?? false;

function using(node: Node, reader: Reader): void {
  const alias = field(node, "name");
  const written = reader.chain(childrenOf(node).at(-1));
  // Read from the global namespace, or the name would be sought in what it opens.
  const target = written.startsWith("%") ? written : member(namespace(""), written);
  if (alias) {
    reader.importAs(reader.text(alias), target, undefined, node);
    return;
  }
  reader.refer("imports", target);
  reader.set(reader.scope, Slot.opens, target);
  if (childOfType(node, "global")) reader.publish(GLOBAL_USINGS, "using", target);
}

/** `namespace A.B` is `B` inside `A`, and both are in scope. */
function openNamespace(node: Node, reader: Reader): void {
  for (const part of reader.text(field(node, "name")).split(".")) {
    const name = inNamespace(part.trim(), reader);
    const scope = reader.open(node, "namespace", name);
    if (!field(node, "body")) scope.end = Infinity;
    reader.share(name);
  }
}

const typeParametersOf = (node: Node) => childrenOf(childOfType(node, "type_parameter_list"));

function bindTypeParameters(node: Node, reader: Reader): void {
  const clauses = node.namedChildren.filter(({ type }) => type === "type_parameter_constraints_clause");
  for (const parameter of typeParametersOf(node)) {
    const name = field(parameter, "name");
    const clause = clauses.find((each) => reader.text(each.firstNamedChild) === reader.text(name));
    const bound = childrenOf(clause)
      .map((constraint) => field(constraint, "type"))
      .find(Boolean);
    bindTypeParameter(name, typeChain(bound, reader), node, reader);
  }
}

function defineType(kind: "class" | "interface" | "enum" | "type", node: Node, reader: Reader): void {
  const boundAs = withTypeCount(reader.text(field(node, "name")), typeParametersOf(node).length);
  const whole = namespace(inNamespace(reader.scope.prefix + boundAs, reader));
  const scope = declare(kind, node, reader, { boundAs });
  if (hasModifier(node, "partial", reader)) reader.set(scope, Slot.whole, whole);
  bindTypeParameters(node, reader);
  for (const base of childrenOf(childOfType(node, "base_list")))
    reader.inherit(kind === "interface" ? "extends" : "inherits", reader.chain(field(base, "type") ?? base));
}

/** The grammar leaves the type and name of a `params` parameter loose in the list. */
function parametersIn(list: Node | null, reader: Reader): Parameter[] {
  const rest = field(list, "type");
  const plain = childrenOf(list)
    .filter(({ type }) => type === "parameter")
    .map((each) => ({ type: reader.text(field(each, "type")), optional: childOfType(each, "=") !== undefined }));
  return rest ? [...plain, { type: reader.text(rest), rest: true }] : plain;
}

function defineMethod(node: Node, reader: Reader): void {
  const isConstructor = node.type === "constructor_declaration";
  const isStatic = hasModifier(node, "static", reader);
  const explicit = childOfType(node, "explicit_interface_specifier")?.firstNamedChild;
  const isBodyElsewhere = hasModifier(node, "partial", reader) && !field(node, "body");
  const scope = declare(node.type === "local_function_statement" ? "function" : "method", node, reader, {
    boundAs: isConstructor ? CONSTRUCTOR : undefined,
    // Nothing calls a static constructor, and `IJob.Run` is called only through its interface.
    anonymous: isConstructor ? isStatic : isBodyElsewhere || Boolean(explicit),
  });
  if (isConstructor || isStatic || hasModifier(node, "new", reader)) scope.overrides = UNKNOWN;
  else if (explicit) scope.overrides = member(reader.chain(explicit), reader.text(field(node, "name")));
  bindTypeParameters(node, reader);
  reader.set(scope, Slot.returns, typeChain(field(node, "returns") ?? field(node, "type"), reader));
  const parameters = field(node, "parameters");
  setArity(parametersIn(parameters, reader), reader);
  if (parameters && field(parameters, "name")) bindName(parameters, reader);
}

/** An operator, an indexer or a finalizer, which no name calls. */
function defineSpecial(node: Node, reader: Reader): void {
  const header = reader.header(node, field(node, "parameters"));
  const name = /(\boperator\b.*|\bthis|~\s*\w+)\s*$/s.exec(header)?.[1]?.trim() ?? "operator";
  declare("method", node, reader, { name, anonymous: true }).overrides = UNKNOWN;
}

/** A property with code in it is a symbol. Any other is as a field. */
function property(node: Node, reader: Reader): void {
  const name = reader.text(field(node, "name"));
  const accessors = field(node, "accessors");
  bindField(name, typeChain(field(node, "type"), reader), reader);
  if (accessors && !childrenOf(accessors).some((accessor) => field(accessor, "body"))) return;
  const signature = reader.source.slice(field(node, "type")?.startIndex, field(node, "name")?.endIndex);
  declare("method", node, reader, { signature, anonymous: true });
  reader.bind("value", typeChain(field(node, "type"), reader), node, { from: node.startIndex });
}

function variable(node: Node, reader: Reader): void {
  const name = reader.text(field(node, "name"));
  const declaration = node.parent?.parent ?? node;
  const declared = typeChain(field(node.parent, "type"), reader);
  const value = childOfType(node, "=") ? node.lastNamedChild : null;
  if (value?.type === "implicit_object_creation_expression")
    reader.refer("calls", constructed(classOf(declared), childrenOf(value.firstNamedChild).length));
  if (declaration.type !== "field_declaration" && declaration.type !== "event_field_declaration") {
    for (const part of childrenOf(childOfType(node, "tuple_pattern"))) reader.bind(reader.text(part), UNKNOWN, node);
    reader.bind(name, firstKnown(declared, reader.chain(value)), node);
  } else if (hasModifier(declaration, "const", reader)) {
    const { scope } = reader;
    declareValue("constant", declaration, declared, reader, { name });
    reader.scope = scope;
  } else {
    bindField(name, declared, reader);
  }
}

/** A parameter, a caught exception, `out T name` or `is T name`. A primary constructor's parameters are as fields. */
function bindName(node: Node, reader: Reader): void {
  const name = reader.text(field(node, "name"));
  const value = typeChain(field(node, "type"), reader);
  if (reader.scope.hasMembers) bindField(name, value, reader);
  else reader.bind(name, value, node);
}

const handlers: Record<string, Handler> = {
  file(_node, reader) {
    reader.share("");
    reader.set(reader.module, Slot.opens, member(GLOBAL_USINGS, "using"));
  },
  using,
  namespace: openNamespace,
  class: (node, reader) => defineType("class", node, reader),
  interface: (node, reader) => defineType("interface", node, reader),
  enum: (node, reader) => defineType("enum", node, reader),
  delegate: (node, reader) => defineType("type", node, reader),
  method: defineMethod,
  special: defineSpecial,
  property,
  variable,
  name: bindName,
  arguments: defineRoute,
  implicitParameter: (node, reader) => reader.bind(reader.text(node), UNKNOWN, node),
  loop(node, reader) {
    const source = field(node, "right") ?? node;
    const value = firstKnown(typeChain(field(node, "type"), reader), elementOf(reader.chain(source)));
    reader.open(node);
    reader.bind(reader.text(field(node, "left")), value, source);
  },
  // A property may hide the type that it is named after, and then leads to it.
  new: (node, reader) =>
    reader.refer("calls", constructed(classOf(reader.chain(field(node, "type"))), argumentCount(node))),
  initializer(node, reader) {
    const target = childOfType(node, "base") ? superOf(THIS) : THIS;
    reader.refer("calls", called(member(target, CONSTRUCTOR), childrenOf(node.lastNamedChild).length));
  },
  // In `new Order { Total = 1 }`, the name is the new object's and not one in scope.
  members(node, reader) {
    for (const each of childrenOf(node)) {
      if (each.type === "assignment_expression") reader.claim(field(each, "left") ?? each);
    }
  },
  attribute(node, reader) {
    const name = reader.chain(field(node, "name"));
    reader.refer("references", name.endsWith("Attribute") ? name : `${name}Attribute`);
  },
};

export const csharp: Language = {
  family: "csharp",
  handlers,
  chains,
  isImport: (node) => node.type === "using_directive",
  classScope: "implicit-this",
  openClasses: true,
  explicitExports: false,
  constructors: [CONSTRUCTOR],
  builtInMethods: new Set([
    CONSTRUCTOR,
    ...words(`Add Any Append Clear Close CompareTo Contains Count Dispose Equals First Flush GetEnumerator GetHashCode
      GetType Invoke Read Remove Select ToArray ToList ToString TryGetValue Where Write WriteLine`),
  ]),
  collectionMethods: collectionMethods(
    "Distinct OrderBy Skip Take ToArray ToList Where",
    "Dequeue Find First FirstOrDefault Last LastOrDefault Peek Pop Single SingleOrDefault",
  ),
  resolveModule: () => undefined,
};

import type { Node } from "web-tree-sitter";
import { type Chain, elementOf, instanceOf, placeAt, Step, splitLast, UNKNOWN } from "../../facts/chain.js";
import { asMemberExtension, Slot } from "../../facts/facts.js";
import type { Definition, Reader } from "../../facts/reader.js";
import type { Scope } from "../../facts/scope.js";
import { childOfType, childrenOf } from "../../facts/syntax.js";
import {
  bindTypeParameter,
  collectionMethods,
  firstKnown,
  functionKind,
  type Parameter,
  setArity,
  withoutAttributes,
} from "../declarations.js";
import { importedPath, java } from "../java/java.js";
import { CALLABLE, CONSTRUCTOR, type Handler, type Language, words } from "../language.js";
import { asCallee, chains, classNamedBy, isType, nameOf } from "./chains.js";
import { withoutGrammarGaps } from "./gaps.js";

const dottedParts = (node: Node | undefined, reader: Reader) =>
  childrenOf(childOfType(node, "identifier")).map((part) => nameOf(part, reader));

const hasModifier = (node: Node, modifier: string, reader: Reader) =>
  childrenOf(childOfType(node, "modifiers")).some((each) => reader.text(each) === modifier);

const bodyOf = (node: Node) => childrenOf(node).find(({ type }) => /_body$|^statements$/.test(type));

function importHeader(node: Node, reader: Reader): void {
  const parts = dottedParts(node, reader);
  const isStar = childOfType(node, "wildcard_import") !== undefined;
  const chain = importedPath(
    parts.filter((part) => part !== "Companion"),
    isStar,
  );
  if (isStar) {
    reader.set(reader.module, Slot.opens, chain);
    reader.refer("imports", chain);
    return;
  }
  const name = parts.at(-1) ?? "";
  const alias = nameOf(childOfType(node, "import_alias")?.firstNamedChild, reader) || name;
  reader.importAs(alias, chain, undefined, node);
  if (asCallee(name) !== name) reader.importAs(asCallee(alias), chain + CALLABLE, undefined, node);
}

/** Defines a declaration. This grammar names no fields, so its parts are found by their types. */
function define(
  node: Node,
  name: Node | undefined,
  details: Pick<Definition, "kind"> & Partial<Definition>,
  reader: Reader,
): Scope {
  if (name) reader.claim(name);
  const signature = withoutAttributes(reader.header(node, bodyOf(node))).replace(/\{\s*$/, "");
  const scope = reader.define({ name: reader.text(name).replaceAll("`", ""), node, signature, ...details });
  for (const parameter of childrenOf(childOfType(node, "type_parameters"))) {
    const bound = reader.chain(childrenOf(parameter).find(isType));
    bindTypeParameter(childOfType(parameter, "type_identifier"), bound, node, reader);
  }
  return scope;
}

function defineType(node: Node, reader: Reader): void {
  const kind = childOfType(node, "interface") ? "interface" : childOfType(node, "enum") ? "enum" : "class";
  const scope = define(node, childOfType(node, "type_identifier"), { kind }, reader);
  for (const base of basesOf(node, reader)) reader.inherit(kind === "interface" ? "extends" : "inherits", base);

  const primary = childOfType(node, "primary_constructor");
  const parameters = childrenOf(primary).filter(({ type }) => type === "class_parameter");
  for (const parameter of parameters)
    bindVariable(parameter, UNKNOWN, parameter, reader, !childOfType(parameter, "binding_pattern_kind"));
  if (!primary) return;
  // It is no symbol, but a call that fits it must not be taken for one of a secondary constructor.
  const { key } = reader.open(primary, "function", scope.prefix + CONSTRUCTOR);
  setArity(
    parameters.flatMap((parameter) => parametersIn([parameter], reader)),
    reader,
  );
  reader.scope = scope;
  reader.set(scope, CONSTRUCTOR, placeAt(key));
}

function basesOf(node: Node, reader: Reader): Chain[] {
  return childrenOf(node)
    .filter(({ type }) => type === "delegation_specifier")
    .map((base) => classNamedBy(base.firstNamedChild, reader));
}

/** A parameter's modifiers come before it and its default after it, as its children or as its siblings. */
function parametersIn(nodes: Node[], reader: Reader): Parameter[] {
  return nodes.flatMap((node, at) => {
    if (!/^(class_)?parameter$/.test(node.type)) return [];
    const modifiers = childOfType(node, "modifiers") ?? nodes[at - 1];
    return {
      type: reader.text(childrenOf(node).find(isType)),
      optional: childOfType(node, "=") !== undefined || nodes[at + 1]?.type === "=",
      rest: /modifiers$/.test(modifiers?.type ?? "") && /\bvararg\b/.test(reader.text(modifiers)),
    };
  });
}

function defineFunction(node: Node, reader: Reader): void {
  const { scope: owner } = reader;
  const name = childOfType(node, "simple_identifier");
  const boundAs = name ? asCallee(nameOf(name, reader)) : CONSTRUCTOR;
  const types = childrenOf(node).filter(isType);
  const receiver = types.find((type) => name && type.startIndex < name.startIndex);
  const returns = types.find((type) => type !== receiver);
  const kind = functionKind(reader);
  const scope = define(node, name, { kind, boundAs, ...(!name && { name: "constructor" }) }, reader);
  if (!hasModifier(node, "override", reader)) scope.overrides = UNKNOWN;

  const parameters = parametersIn(childOfType(node, "function_value_parameters")?.children ?? [], reader);
  // An override takes its defaults from the function that it overrides.
  setArity(scope.overrides ? parameters : parameters.map((each) => ({ ...each, optional: true })), reader);
  if (receiver) {
    const type = classNamedBy(receiver, reader);
    reader.set(scope, Slot.receiver, type);
    if (owner !== reader.module) reader.set(reader.module, asMemberExtension(boundAs), placeAt(scope.key));
    // The receiver's members are in scope, as they are in one of its methods.
    reader.set(reader.open(node, "extension"), Slot.value, type, scope);
  }
  reader.open(node);
  const body = bodyOf(node);
  if (returns) reader.set(scope, Slot.returns, reader.chain(returns));
  else if (body?.firstChild?.type === "=")
    reader.infer(scope, Slot.returns, reader.chain(childrenOf(body)[0]), body.startIndex);
}

/** Binds a name that may have a type written after it, or each name of a destructuring. */
function bindVariable(node: Node | undefined, value: Chain, after: Node, reader: Reader, local = false): void {
  if (node?.type === "multi_variable_declaration") {
    for (const part of childrenOf(node)) bindVariable(part, UNKNOWN, after, reader);
    return;
  }
  const name = childOfType(node, "simple_identifier");
  if (!name) return;
  reader.claim(name);
  const type = childrenOf(node).find(isType);
  const options = { local, declared: reader.scope.hasMembers };
  reader.bind(nameOf(name, reader), firstKnown(reader.chain(type), value), after, options);
  // Calling it must not reach a function of the same name.
  if (type?.type === "function_type" || following("=", after)?.type === "lambda_literal")
    reader.bind(nameOf(name, reader) + CALLABLE, UNKNOWN, after, options);
}

const variableIn = (node: Node | undefined) =>
  childrenOf(node).find(({ type }) => type.endsWith("variable_declaration"));

/** The expression that follows a keyword or a sign among a node's children. */
function following(sign: string, node: Node): Node | undefined {
  const at = node.children.findIndex(({ type }) => type === sign);
  return at < 0 ? undefined : node.children.slice(at + 1).find((child) => child.isNamed && !child.isExtra);
}

function property(node: Node, reader: Reader): void {
  const variable = variableIn(node);
  const value = reader.chain(following("=", node));
  const name = childOfType(variable, "simple_identifier");
  const isConstant = name && (reader.scope === reader.module || hasModifier(node, "const", reader));
  if (!isConstant) {
    bindVariable(variable, value, node, reader);
    return;
  }
  const [signature = ""] = withoutAttributes(reader.text(node)).trimStart().split("\n", 1);
  const scope = define(node, name, { kind: "constant", signature }, reader);
  reader.set(scope, Slot.value, firstKnown(reader.chain(childrenOf(variable).find(isType)), value));
}

const OVER_ELEMENTS = new Set(
  words(`all any associateBy collect count filter filterNot find first firstOrNull flatMap forEach groupBy map mapNotNull
    maxOf none onEach sortedBy sumOf`),
);
const OVER_RECEIVER = new Set(words("also let takeIf takeUnless use"));

function call(node: Node, reader: Reader): void {
  const chain = reader.chain(node);
  const callee = node.type === "infix_expression" ? childrenOf(node)[1] : node.firstNamedChild;
  if (callee && /^(simple_identifier|navigation_expression)$/.test(callee.type)) reader.claim(callee);
  if (splitLast(chain)[1].startsWith(Step.call)) reader.refer("calls", chain);

  const lambda = childOfType(childOfType(node.lastNamedChild, "annotated_lambda"), "lambda_literal");
  if (!lambda || callee?.type !== "navigation_expression") return;
  const [receiver, name] = splitLast(reader.chain(callee));
  if (OVER_ELEMENTS.has(name)) reader.expected.set(lambda.id, elementOf(receiver));
  if (OVER_RECEIVER.has(name)) reader.expected.set(lambda.id, receiver);
}

function lambda(node: Node, reader: Reader): void {
  const given = reader.expected.get(node.id) ?? UNKNOWN;
  const parameters = childrenOf(childOfType(node, "lambda_parameters"));
  reader.open(node);
  if (parameters.length === 0) reader.bind("it", given, node, { from: node.startIndex });
  for (const parameter of parameters)
    bindVariable(parameter, parameters.length > 1 ? UNKNOWN : given, parameter, reader);
}

function claimNames(node: Node, reader: Reader): void {
  for (const child of node.namedChildren) if (child.type === "simple_identifier") reader.claim(child);
}

const handlers: Record<string, Handler> = {
  file: (node, reader) => reader.share(dottedParts(childOfType(node, "package_header"), reader).join(".")),
  import: importHeader,
  type: defineType,
  function: defineFunction,
  property,
  call,
  lambda,
  names: claimNames,
  argument(node, reader) {
    if (childOfType(node, "=") && node.firstNamedChild) reader.claim(node.firstNamedChild);
  },
  callableReference(node, reader) {
    claimNames(node, reader);
    reader.refer("references", reader.chain(node));
  },
  alias(node, reader) {
    const scope = define(node, childOfType(node, "type_identifier"), { kind: "type" }, reader);
    reader.set(scope, Slot.value, reader.chain(following("=", node)));
  },
  enumEntry(node, reader) {
    const value = instanceOf(placeAt(reader.scope.key));
    reader.set(define(node, childOfType(node, "simple_identifier"), { kind: "constant" }, reader), Slot.value, value);
  },
  anonymousClass(node, reader) {
    const bases = node.type === "object_literal" ? basesOf(node, reader) : [placeAt(reader.enclosing("enum").key)];
    const scope = reader.open(node, "class", `${reader.scope.prefix}<anonymous>`);
    for (const base of bases) reader.set(scope, Slot.bases, base, scope.parent);
  },
  parameter: (node, reader) => bindVariable(node, UNKNOWN, node, reader),
  subject: (node, reader) => bindVariable(variableIn(node), reader.chain(following("=", node)), node, reader),
  loop(node, reader) {
    const source = following("in", node) ?? node;
    reader.open(node);
    bindVariable(variableIn(node), elementOf(reader.chain(source)), source, reader);
  },
  catch(node, reader) {
    reader.open(node);
    bindVariable(node, UNKNOWN, node.firstChild ?? node, reader);
  },
};

/** Kotlin and Java see each other's classes. */
export const kotlin: Language = {
  ...java,
  handlers,
  chains,
  isImport: (node) => node.type === "import_list",
  prepare: withoutGrammarGaps,
  extensionFunctions: true,
  builtInMethods: new Set([
    ...java.builtInMethods,
    ...[...OVER_ELEMENTS, ...OVER_RECEIVER, ...words("copy invoke isNotEmpty joinToString last to toList with")].map(
      asCallee,
    ),
  ]),
  collectionMethods: collectionMethods(
    "asSequence distinct drop filter filterNot reversed sorted sortedBy take toList toMutableList toSet",
    "find first firstOrNull get getOrNull getValue last lastOrNull next single",
    CALLABLE,
  ),
};

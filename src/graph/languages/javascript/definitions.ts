import type { Node } from "web-tree-sitter";
import { type Chain, called, classOf, openedAt, placeAt, THIS, UNKNOWN } from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { Definition, Reader } from "../../facts/reader.js";
import type { Scope } from "../../facts/scope.js";
import { childrenOf, field, nextPast } from "../../facts/syntax.js";
import { bindParameters } from "./bindings.js";
import { typeName, unquoted } from "./chains.js";

const CLOSURE = /^(arrow_function|function_expression|generator_function)$/;
const WRAPPER = /^(parenthesized|as|satisfies)_expression$/;
const STATEMENT =
  /^(export_statement|ambient_declaration|lexical_declaration|variable_declaration|expression_statement)$/;

export const isClosure = (node: Node | null | undefined): node is Node => !!node && CLOSURE.test(node.type);

export function unwrapped(node: Node | null): Node | null {
  return node && WRAPPER.test(node.type) ? unwrapped(node.firstNamedChild) : node;
}

/** The node with its `export`, `declare` or `const`, unless it shares them with other variables. */
export function statementOf(node: Node): Node {
  const { parent } = node;
  if (!parent || !STATEMENT.test(parent.type)) return node;
  return node.type === "variable_declarator" && hasSeveralChildren(parent) ? node : statementOf(parent);
}

/** Listing a long declaration's children once for each of them would cost the square. */
const hasSeveralChildren = (node: Node) => node.namedChildCount > 8 || childrenOf(node).length > 1;

/** Decorators and overload signatures stand before a definition as its siblings. */
function firstPartOf(statement: Node, name: string, reader: Reader): Node {
  const before = statement.previousNamedSibling;
  const declaration = field(before, "declaration") ?? before;
  const isOverload =
    /^(function|method)_signature$/.test(declaration?.type ?? "") && nameOf(declaration, reader) === name;
  return before && (isOverload || before.type === "decorator") ? firstPartOf(before, name, reader) : statement;
}

export function nameOf(node: Node | null, reader: Reader): string {
  return unquoted(field(node, "name") ?? field(node, "property") ?? field(node, "key"), reader);
}

type Naming = Pick<Definition, "kind" | "name" | "anonymous">;

/** A symbol for `node`, whose signature ends where `body` begins. */
export function define(node: Node, body: Node | null, naming: Naming, reader: Reader): Scope {
  const last = statementOf(node);
  const decorator = node.childrenForFieldName("decorator").at(-1) ?? last.childrenForFieldName("decorator").at(-1);
  const header = reader.source.slice(decorator?.endIndex ?? last.startIndex, body?.startIndex ?? node.endIndex);
  const signature = header.trimEnd().replace(/(=>|[=;{[(])$/, "");
  return reader.define({ ...naming, node, first: firstPartOf(last, naming.name, reader), last, signature });
}

/** `node` is the whole definition, and `callable` the function in it. They differ in `const f = () => {}`. */
export function defineFunction(node: Node, callable: Node, naming: Naming, reader: Reader): Scope {
  const owner = reader.scope;
  const body = field(callable, "body");
  const scope = define(node, body, naming, reader);
  reader.claim(callable);
  reader.opened.set(callable.id, scope);

  const modifiers = reader.header(node, field(node, "name") ?? field(node, "property") ?? node);
  if (/\bstatic\b/.test(modifiers)) reader.bindThis(classOf(THIS));
  if (/\bget\s+$/.test(modifiers)) reader.set(scope, Slot.value, called(placeAt(scope.key)));
  if (callable.type !== "arrow_function" && owner.kind !== "class" && owner.kind !== "extension") {
    reader.bindThis(owner.kind === "object" ? placeAt(owner.key) : UNKNOWN);
  }
  readSignature(callable, reader);
  return scope;
}

/** A function that is no symbol. What it refers to counts for the symbol around it. */
export function openClosure(node: Node, reader: Reader, given?: Chain): void {
  reader.claim(node);
  reader.open(node, "function");
  if (node.type !== "arrow_function") reader.bindThis(UNKNOWN);
  bindParameters(node, reader, given);
}

function readSignature(callable: Node, reader: Reader): void {
  const { scope } = reader;
  const ownName = isClosure(callable) && field(callable, "name");
  if (ownName) reader.bind(reader.text(ownName), placeAt(scope.key), ownName);
  bindParameters(callable, reader);
  const returns = field(callable, "return_type");
  const body = field(callable, "body");
  if (returns) reader.set(scope, Slot.returns, reader.chain(returns));
  else if (body && body.type !== "statement_block")
    reader.infer(scope, Slot.returns, reader.chain(body), body.startIndex);
}

export function defineClass(node: Node, declaration: Node, naming: Omit<Naming, "kind">, reader: Reader): void {
  const scope = define(node, field(declaration, "body"), { ...naming, kind: "class" }, reader);
  reader.claim(declaration);
  reader.opened.set(declaration.id, scope);
  const heritage = declaration.namedChildren.find(({ type }) => type === "class_heritage");
  for (const clause of childrenOf(heritage)) {
    if (clause.type !== "implements_clause") reader.inherit("extends", reader.chain(field(clause, "value") ?? clause));
    else for (const type of childrenOf(clause)) reader.inherit("implements", typeName(type, reader));
  }
}

/** Defines a symbol if the value is a function or a class, and says whether it did. */
export function defineValue(node: Node, written: Node | null, naming: Naming, reader: Reader): boolean {
  const value = unwrapped(written);
  if (value?.type === "class") defineClass(node, value, naming, reader);
  else if (isClosure(value)) defineFunction(node, value, naming, reader);
  else return false;
  return true;
}

export function defineMethod(node: Node, reader: Reader): void {
  const isSetter = /\bset\s+$/.test(reader.header(node, field(node, "name")));
  defineFunction(node, node, { kind: "method", name: nameOf(node, reader), anonymous: isSetter }, reader);
}

/** A signature is a symbol only where no implementation follows it. */
export function defineSignature(node: Node, kind: "function" | "method", reader: Reader): void {
  const name = nameOf(node, reader);
  const next = nextPast(statementOf(node), "decorator");
  const following = field(next, "declaration") ?? next;
  const isOverload = /^(function|method)_/.test(following?.type ?? "") && nameOf(following, reader) === name;
  if (isOverload) reader.open(node);
  else defineFunction(node, node, { kind, name }, reader);
}

/** A class field, a property of a type, or a pair in an object. */
export function defineField(node: Node, reader: Reader): void {
  const name = nameOf(node, reader);
  const value = field(node, "value");
  const type = field(node, "type");
  const naming = { kind: "method", name } as const;
  if (defineValue(node, value, naming, reader)) return;
  if (!value && type?.firstNamedChild?.type === "function_type") {
    defineFunction(node, type.firstNamedChild, naming, reader);
    return;
  }
  const chain = reader.chain(type ?? value);
  // Plain data would only swell the outline.
  if (reader.scope.kind !== "object" || !/^%[!?]$/.test(chain))
    reader.bind(name, chain, node, { declared: type !== null });
}

export function defineInterface(node: Node, reader: Reader): void {
  define(node, field(node, "body"), { kind: "interface", name: nameOf(node, reader) }, reader);
  const bases = node.namedChildren.find(({ type }) => type === "extends_type_clause");
  for (const type of childrenOf(bases)) reader.inherit("extends", typeName(type, reader));
}

export function defineTypeAlias(node: Node, reader: Reader): void {
  const value = field(node, "value");
  const isLong = reader.text(value).includes("\n");
  const scope = define(node, isLong ? value : null, { kind: "type", name: nameOf(node, reader) }, reader);
  if (value?.type === "function_type") reader.set(scope, Slot.returns, reader.chain(field(value, "return_type")));
  for (const part of intersected(value)) reader.set(scope, Slot.value, reader.chain(part));
}

function intersected(type: Node | null): (Node | null)[] {
  return type?.type === "intersection_type" ? childrenOf(type).flatMap(intersected) : [type];
}

export function defineNamespace(node: Node, reader: Reader): void {
  const name = nameOf(node, reader);
  const body = field(node, "body");
  reader.bind(name, openedAt(node), node, { declared: true });
  reader.open(node, "namespace", name).prefix += `${name}.`;
  if (body) reader.claim(body);
}

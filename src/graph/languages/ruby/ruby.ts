import type { Node } from "web-tree-sitter";
import { type Chain, called, imported, member, namespace, placeAt, UNKNOWN } from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { declare, declareValue } from "../declarations.js";
import { baseNameOf, foldersUpFrom, joinPath } from "../folders.js";
import { type Files, type Handler, type Language, type ModuleTarget, words } from "../language.js";
import { chains, classSide, isVariable } from "./chains.js";
import {
  alias,
  attributes,
  defineMethod,
  isInSingleton,
  lendToItself,
  markSingleton,
  moduleFunctions,
} from "./methods.js";

/** `class A::B` is `B` in the `A` around it, or else in an `A` beside it. */
function fullNameOf(written: string, prefix: string): string[] {
  const parts = written.split("::");
  if (parts[0] === "") return parts.slice(1);
  const around = prefix.split(".").filter(Boolean);
  const shared = parts.length > 1 ? around.lastIndexOf(parts[0] ?? "") : -1;
  return [...(shared < 0 ? around : around.slice(0, shared)), ...parts];
}

/** `A::B::C` refers to `C` alone. */
function claimParts(name: Node | null, reader: Reader): void {
  if (name?.type !== "scope_resolution") return;
  for (const part of name.descendantsOfType(["scope_resolution", "constant"])) reader.claim(part);
}

function defineClass(node: Node, reader: Reader): void {
  claimParts(field(node, "name"), reader);
  const written = reader.text(field(node, "name"));
  const superclass = field(node, "superclass");
  const parts = fullNameOf(written, reader.scope.prefix);
  const owners = parts.slice(0, -1);
  const isCompact = written.includes("::");
  if (isCompact) reader.open(node).prefix = owners.map((owner) => `${owner}.`).join("");
  const signature = reader.source.slice(node.startIndex, (superclass ?? field(node, "name"))?.endIndex);
  const name = parts.at(-1) ?? "";
  const scope = declare(node.type === "class" ? "class" : "interface", node, reader, {
    name,
    signature,
    anonymous: isCompact,
  });
  if (isCompact) reader.publish(namespace(owners.join(".")), name, placeAt(scope.key));
  reader.set(scope, Slot.whole, namespace(parts.join(".")));
  reader.bindThis(placeAt(scope.key));
  if (superclass) reader.inherit("extends", reader.chain(superclass.firstNamedChild));
}

const argumentsOf = (call: Node) => childrenOf(field(call, "arguments"));
const literalIn = (node: Node | undefined, reader: Reader) =>
  node?.type === "string" && node.namedChildCount === 1 ? reader.text(node.firstNamedChild) : undefined;

function requireFile(call: Node, prefix: string, reader: Reader): void {
  const path = literalIn(argumentsOf(call).at(-1), reader);
  if (path) reader.refer("imports", imported(prefix + path));
}

function mixIn(call: Node, reader: Reader): void {
  if (reader.scope.parent && reader.scope.hasMembers && !isInSingleton(call, reader))
    for (const module of argumentsOf(call)) reader.inherit("implements", reader.chain(module), Slot.mixins);
}

/** A test that is written as a block is a function named by its title. */
function example(call: Node, reader: Reader): void {
  const name = literalIn(argumentsOf(call)[0], reader);
  const block = field(call, "block");
  if (name && block && reader.isInTests)
    reader.define({ kind: "function", name, node: call, signature: reader.header(call, block), anonymous: true });
}

/** Calls without a receiver that declare something. */
const DECLARATIONS = new Map<string, Handler>([
  ["require", (call, reader) => requireFile(call, "", reader)],
  ["require_relative", (call, reader) => requireFile(call, "./", reader)],
  ["autoload", (call, reader) => requireFile(call, "", reader)],
  ["include", mixIn],
  ["alias_method", (call, reader) => alias(field(call, "arguments"), reader)],
  ["module_function", moduleFunctions],
  ["extend", (call, reader) => argumentsOf(call)[0]?.type === "self" && lendToItself(call, reader)],
  ["attr_reader", attributes],
  ["attr_accessor", attributes],
  ...words("it specify test").map((name): [string, Handler] => [name, example]),
]);

function assign(target: Node | null, value: Chain, node: Node, reader: Reader): void {
  if (!target) return;
  reader.claim(target);
  if (target.type === "instance_variable") {
    reader.assignField(reader.chain(target), value);
  } else if (target.type === "constant") {
    declareValue("constant", node, value, reader, { name: reader.text(target) });
  } else if (target.type === "identifier") {
    reader.bind(reader.text(target), value, node, { local: true });
  } else if (target.type === "call") {
    const method = field(target, "method") ?? target;
    reader.claim(method);
    reader.refer("calls", called(member(reader.chain(field(target, "receiver")), `${reader.text(method)}=`)));
  } else if (/_list$|^(rest|destructured)_/.test(target.type)) {
    for (const part of childrenOf(target)) if (part.type !== "constant") assign(part, UNKNOWN, node, reader);
  }
}

const handlers: Record<string, Handler> = {
  program(_node, reader) {
    reader.share("");
    reader.bindThis(namespace(""));
  },
  class: defineClass,
  method: defineMethod,
  singleton: markSingleton,
  alias,
  undef(node, reader) {
    for (const name of childrenOf(node)) reader.claim(name);
  },
  parameters(node, reader) {
    for (const parameter of childrenOf(node)) assign(field(parameter, "name") ?? parameter, UNKNOWN, parameter, reader);
  },
  assignment: (node, reader) => assign(field(node, "left"), reader.chain(node), node, reader),
  loop: (node, reader) => assign(field(node, "pattern"), UNKNOWN, field(node, "value") ?? node, reader),
  send(node, reader) {
    const method = field(node, "method");
    if (method) reader.claim(method);
    if (!field(node, "receiver")) DECLARATIONS.get(reader.text(method))?.(node, reader);
    if (reader.text(method) !== "class") reader.refer("calls", reader.chain(node));
  },
  bareName(node, reader) {
    const name = reader.text(node);
    if (name === "module_function") lendToItself(node, reader);
    else if (!isVariable(name, reader)) reader.refer("calls", reader.chain(node));
  },
  nestedConstant(node, reader) {
    claimParts(node, reader);
    reader.refer("references", reader.chain(node));
  },
  statement(node, reader) {
    const method = reader.enclosing("method", "function");
    const isResult = node.type === "return" || (!node.nextNamedSibling && method === reader.scope);
    if (isResult && method.parent) reader.infer(method, Slot.returns, reader.chain(node));
  },
};

/** `require` searches the `lib/`, `test/` and `spec/` folders above the file, and then every gem's `lib/`. */
function resolveModule(specifier: string, folder: string, files: Files): ModuleTarget | undefined {
  const file = specifier.replace(/(\.rb)?$/, ".rb");
  const roots = file.startsWith(".")
    ? [folder]
    : foldersUpFrom(folder).flatMap((above) => words("lib test spec").map((name) => joinPath(above, name)));
  const near = roots.map((root) => joinPath(root, file)).find((path) => files.has(path));
  const [path, rival] = near ? [near] : files.named(baseNameOf(file)).filter((each) => each.endsWith(`/lib/${file}`));
  return path && !rival ? { path } : undefined;
}

export const ruby: Language = {
  family: "ruby",
  handlers,
  chains,
  isImport: (node) => node.type === "call" && /^require(_relative)?$/.test(field(node, "method")?.text ?? ""),
  classScope: "implicit-this",
  openClasses: true,
  classSide,
  explicitExports: false,
  constructors: ["initialize"],
  builtInMethods: new Set(
    words(`add all? any? bytesize call clear close compact concat count delete dup each empty? eql? extend fetch find first
      flush freeze gets has_key? hash include include? initialize inspect instance_of? is_a? join key? keys kind_of? last
      length map match match? merge merge! method name new nil? open pop print push puts raise read reject replace
      respond_to? rewind select send shift size slice sort split store to_a to_ary to_h to_hash to_i to_s to_str to_sym
      update values values_at warn write`),
  ),
  collectionMethods: new Map(),
  resolveModule,
};

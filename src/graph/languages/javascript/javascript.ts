import type { Node } from "web-tree-sitter";
import { elementOf, Root, rootOf, Step, splitLast } from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { type Handler, type Language, words } from "../language.js";
import { bindCatch, bindLoop, bindPattern, destructure, narrow, reassign } from "./bindings.js";
import { chains, EXPORTS, unquoted } from "./chains.js";
import {
  define,
  defineClass,
  defineField,
  defineFunction,
  defineInterface,
  defineMethod,
  defineNamespace,
  defineSignature,
  defineTypeAlias,
  defineValue,
  isClosure,
  nameOf,
  openClosure,
  unwrapped,
} from "./definitions.js";
import { exportMember, exportWhole, isImport, readExport, readImport } from "./imports.js";
import { resolveModule } from "./modules.js";
import { defineRoute } from "./routes.js";

function variable(node: Node, reader: Reader): void {
  const pattern = field(node, "name");
  const written = field(node, "value");
  const type = field(node, "type");
  const name = pattern?.type === "identifier" ? reader.text(pattern) : undefined;
  if (name && defineValue(node, written, { kind: "function", name }, reader)) return;

  const value = reader.chain(type ?? written);
  const isRequired = value.startsWith(Root.module) && !value.includes(Step.call) && !value.includes(Step.construct);
  if (isRequired) {
    for (const [local, chain] of destructure(pattern, value, reader)) reader.importAs(local, chain, undefined, node);
  } else if (name && reader.scope.hasMembers) {
    const [firstLine = ""] = reader.text(written).split("\n", 1);
    const isLong = firstLine.length < reader.text(written).length;
    const constant = define(node, isLong ? written : null, { kind: "constant", name }, reader);
    if (type) reader.set(constant, Slot.value, value);
    else reader.infer(constant, Slot.value, value);
  } else {
    const isHoisted = node.parent?.type === "variable_declaration";
    const scope = isHoisted ? reader.enclosing("function", "method", "namespace") : reader.scope;
    bindPattern(pattern, value, node, reader, { scope, declared: type !== null });
  }
}

function assignment(node: Node, reader: Reader): void {
  const left = field(node, "left");
  const right = field(node, "right");
  const target = reader.chain(left);
  const [receiver, name] = splitLast(target);
  if (left?.type === "identifier") {
    reassign(target, reader.chain(right), node, reader);
  } else if (target === EXPORTS) {
    const own = nameOf(right?.type === "class" || isClosure(right) ? right : null, reader);
    defineValue(node, right, { kind: "function", name: own || "default", anonymous: true }, reader);
    exportWhole(reader.chain(right), reader);
  } else if (receiver === EXPORTS) {
    defineValue(node, right, { kind: "function", name, anonymous: true }, reader);
    exportMember(name, reader.chain(right), reader);
  } else if (left?.type === "member_expression") {
    assignMember(node, left, right, reader);
  }
}

/** `X.prototype.y = function`, `x.y = function` and `X.prototype = {…}` extend `X`. Any other value is a field. */
function assignMember(node: Node, left: Node, right: Node | null, reader: Reader): void {
  const name = nameOf(left, reader);
  const owner = reader.text(field(left, "object")).replace(/\.prototype$/, "");
  const isNamed = /^(?!this\b)[\w$.]+$/.test(owner);
  const type = owner.replaceAll(".", " ");
  if (isNamed && name === "prototype" && right?.type === "object") {
    reader.claim(right);
    reader.extend(node, type, owner);
  } else if (isNamed && isClosure(unwrapped(right)) && !reader.scope.locals?.has(owner)) {
    reader.extend(node, type, owner);
    defineValue(node, right, { kind: "method", name }, reader);
  } else {
    defineValue(node, right, { kind: "method", name, anonymous: true }, reader);
    reader.assignField(reader.chain(left), reader.chain(right));
  }
}

const TEST_CALL =
  /^(test|it|specify|t test)( (only|skip|todo|concurrent|serial|fails|failing|each|skipIf|runIf|%\())*$/;
const ELEMENT_CALLBACKS = new Set(words("map flatMap forEach filter find findLast findIndex some every sort toSorted"));

/** Calls that say something about their arguments: an import, a test, or a callback over a collection. */
function invocation(node: Node, reader: Reader): void {
  const chain = reader.chain(node);
  if (chain.startsWith(Root.module)) reader.refer("imports", rootOf(chain));
  const callee = reader.chain(field(node, "function"));
  const [receiver, method] = splitLast(callee);
  if (receiver !== "" && ELEMENT_CALLBACKS.has(method)) {
    const callback = field(node, "arguments")?.firstNamedChild;
    if (callback) reader.expected.set(callback.id, elementOf(receiver));
  } else if (TEST_CALL.test(callee) && reader.isInTests) {
    const [title, ...rest] = childrenOf(field(node, "arguments"));
    const body = rest.find(isClosure);
    if (!body || !title?.type.endsWith("string")) return;
    const name = unquoted(title, reader).replace(/\s+/g, " ");
    reader.define({
      kind: "function",
      name,
      node,
      signature: reader.header(node, body).replace(/,\s*$/, ")"),
      anonymous: true,
    });
  }
}

const handlers: Record<string, Handler> = {
  variable,
  assignment,
  invocation,
  arguments: defineRoute,
  import: readImport,
  export: readExport,
  loop: bindLoop,
  catch: bindCatch,
  narrowing: narrow,
  method: defineMethod,
  field: defineField,
  pair: defineField,
  interface: defineInterface,
  typeAlias: defineTypeAlias,
  namespace: defineNamespace,
  function: (node, reader) => defineFunction(node, node, { kind: "function", name: nameOf(node, reader) }, reader),
  closure: (node, reader) => openClosure(node, reader, reader.expected.get(node.id)),
  class: (node, reader) =>
    defineClass(node, node, { name: nameOf(node, reader) || "class", anonymous: node.type === "class" }, reader),
  enum: (node, reader) => define(node, field(node, "body"), { kind: "enum", name: nameOf(node, reader) }, reader),
  methodSignature: (node, reader) => defineSignature(node, "method", reader),
  functionSignature: (node, reader) => defineSignature(node, "function", reader),
  object: (node, reader) => reader.open(node, "object"),
  shorthand(node, reader) {
    if (node.type !== "spread_element") reader.bind(reader.text(node), reader.chain(node), node);
    else if (node.parent?.type === "object")
      reader.set(reader.scope, Slot.reexports, reader.chain(node.firstNamedChild));
  },
  typeParameter(node, reader) {
    const bound = reader.chain(field(node, "constraint"));
    // In a mapped or function type there is no scope of its own, and the name must not leak into the module.
    if (reader.scope.parent) reader.bind(nameOf(node, reader), bound, node, { local: true, from: 0 });
  },
  typeReference(node, reader) {
    const name = field(node, "name");
    if (name) reader.claim(name);
    reader.refer("references", reader.chain(node));
  },
  return: (node, reader) =>
    reader.infer(reader.enclosing("function", "method"), Slot.returns, reader.chain(childrenOf(node)[0])),
};

export const javascript: Language = {
  family: "javascript",
  handlers,
  chains,
  isImport,
  classScope: "closed",
  explicitExports: true,
  constructors: ["constructor"],
  builtInMethods: new Set(
    words(`add addEventListener apply assign at bind call catch charAt clear close concat delete emit end endsWith entries
      error every exec fill filter finally find findIndex flat flatMap forEach get has hasOwnProperty includes indexOf info
      join json keys log map match next off on once pipe pop push read reduce reject remove replace resolve reverse send set
      shift slice some sort splice split startsWith substring test text then toJSON toLowerCase toString toUpperCase trim
      unshift valueOf values warn write constructor`),
  ),
  collectionMethods: new Map([
    ...words("filter slice concat sort toSorted reverse toReversed values").map((name) => [name, "same"] as const),
    ...words("find findLast at pop shift get").map((name) => [name, "element"] as const),
  ]),
  resolveModule,
};

import type { Node } from "web-tree-sitter";
import { instanceOf, member, placeAt, superOf, UNKNOWN } from "../../facts/chain.js";
import type { Reader } from "../../facts/reader.js";
import type { Scope } from "../../facts/scope.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { bindAccessor, declare } from "../declarations.js";
import type { Handler } from "../language.js";
import { classSide, methodName } from "./chains.js";

/** Marks a module whose methods are its own as well, after `module_function` or `extend self`. */
const LENDS_TO_ITSELF = "%lends";
/** Marks the extent of a `class << self`. */
const SINGLETON = "%singleton";

export const lendToItself: Handler = (node, reader) => reader.bind(LENDS_TO_ITSELF, UNKNOWN, node, { local: true });

export const markSingleton: Handler = (node, reader) =>
  reader.bind(SINGLETON, UNKNOWN, node, { local: true, until: node.endIndex });

export const isInSingleton = (node: Node, { scope }: Reader): boolean =>
  node.startIndex < (scope.locals?.get(SINGLETON)?.at(-1)?.until ?? 0);

/** A method's name, written bare or as a symbol. */
const nameIn = (node: Node | undefined, reader: Reader) => methodName(reader.text(node).replace(/^:/, ""));

export function defineMethod(node: Node, reader: Reader): void {
  const written = field(node, "name") ?? node;
  const name = nameIn(written, reader);
  if (written.type === "setter") reader.claim(written.firstNamedChild ?? written);
  const object = field(node, "object");
  const owner = reader.enclosing("class", "interface");
  const signature = reader.source.slice(node.startIndex, (field(node, "parameters") ?? written).endIndex);
  if (!owner.parent || (object && object.type !== "self")) {
    declare("function", node, reader, { signature, boundAs: name, anonymous: object !== null });
    return;
  }
  const onClass = object !== null || isInSingleton(node, reader);
  const boundAs = onClass ? classSide(name) : name;
  const scope = declare("method", node, reader, { signature, boundAs });
  const self = onClass ? placeAt(owner.key) : instanceOf(placeAt(owner.key));
  reader.bindThis(self);
  if (boundAs !== reader.text(written)) scope.overrides = member(superOf(self), boundAs);
  if (!onClass && owner.locals?.has(LENDS_TO_ITSELF)) reader.set(owner, classSide(name), placeAt(scope.key));
}

/** What a name means so far. An alias keeps that, even if the method is then defined anew. */
function currentMethod(owner: Scope, name: string) {
  return owner.slots?.get(name)?.at(-1)?.chain ?? member(superOf(instanceOf(placeAt(owner.key))), name);
}

/** `alias new old`, or the arguments of `alias_method :new, :old`. */
export function alias(node: Node | null, reader: Reader): void {
  const { scope } = reader;
  const parts = childrenOf(node);
  if (node?.type === "alias") for (const name of node.descendantsOfType(["identifier", "constant"])) reader.claim(name);
  if (!node || !scope.parent || !scope.hasMembers) return;
  const [name, original] = parts.map((part) => nameIn(part, reader));
  const side = (each: string) => (isInSingleton(node, reader) ? classSide(each) : each);
  if (name && original) reader.set(scope, side(name), currentMethod(scope, side(original)));
}

const symbolsIn = (call: Node) => childrenOf(field(call, "arguments")).filter(({ type }) => type === "simple_symbol");

export function moduleFunctions(call: Node, reader: Reader): void {
  for (const symbol of symbolsIn(call)) {
    const name = nameIn(symbol, reader);
    reader.set(reader.scope, classSide(name), currentMethod(reader.scope, name));
  }
}

export function attributes(call: Node, reader: Reader): void {
  const onClass = isInSingleton(call, reader);
  const self = instanceOf(placeAt(reader.scope.key));
  for (const symbol of symbolsIn(call)) {
    const name = nameIn(symbol, reader);
    bindAccessor(onClass ? classSide(name) : name, member(self, `@${name}`), symbol, reader);
  }
}

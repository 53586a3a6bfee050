import type { Node } from "web-tree-sitter";
import {
  called,
  classOf,
  constructed,
  EXTERNAL,
  member,
  namespace,
  superOf,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import type { Reader } from "../../facts/reader.js";
import { field } from "../../facts/syntax.js";
import { inField, lastChild, ownText } from "../declarations.js";
import { CALLABLE, type ChainReader, each } from "../language.js";

/** A class's own methods are apart from its instances'. Its constants are not. */
export const classSide = (name: string): string => (/^(\p{Lu}[^(]*$|self\.)/u.test(name) ? name : `self.${name}`);

/** A method may be named like a constant, as `POST` is, and hides none. */
export const methodName = (name: string): string => (/^\p{Lu}\w*$/u.test(name) ? name + CALLABLE : name);

/** A bare name is a variable if it was assigned earlier in its method, and otherwise a call. */
export function isVariable(name: string, reader: Reader): boolean {
  for (let { scope } = reader; ; scope = scope.parent) {
    if (scope.locals?.has(name)) return true;
    if (!scope.parent || scope.kind === "method" || scope.hasMembers) return false;
  }
}

function send(receiver: Node | null, name: string, reader: Reader) {
  const target = receiver ? reader.chain(receiver) : THIS;
  if (name === "class") return classOf(target);
  return name === "new" ? constructed(target) : called(member(target, methodName(name)));
}

/** `super` calls the inherited method of the current one's name. */
const superCall: ChainReader = (_node, reader) => {
  const method = reader.enclosing("method");
  if (method.overrides) return called(method.overrides);
  return method.parent ? called(member(superOf(THIS), reader.symbols[method.symbol]?.lastName ?? "")) : UNKNOWN;
};

export const chains: Record<string, ChainReader> = {
  constant: ownText,
  self: () => THIS,
  super: superCall,
  identifier(node, reader) {
    const name = reader.text(node);
    return isVariable(name, reader) ? name : send(null, name, reader);
  },
  instance_variable: (node, reader) => member(THIS, reader.text(node)),
  scope_resolution(node, reader) {
    const scope = field(node, "scope");
    return member(scope ? reader.chain(scope) : namespace(""), reader.text(field(node, "name")));
  },
  call(node, reader) {
    const method = field(node, "method");
    if (method?.type === "super") return superCall(node, reader);
    return send(field(node, "receiver"), reader.text(method) || "call", reader);
  },
  ...each("assignment operator_assignment", inField("right")),
  ...each("parenthesized_statements return argument_list", lastChild),
  ...each("string integer float array hash simple_symbol regex", () => EXTERNAL),
};

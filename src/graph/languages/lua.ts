import type { Node } from "web-tree-sitter";
import { type Chain, called, imported, member, namespace, openedAt, placeAt, Root, UNKNOWN } from "../facts/chain.js";
import { Slot, Space } from "../facts/facts.js";
import type { Reader } from "../facts/reader.js";
import { childOfType, childrenOf, field } from "../facts/syntax.js";
import { declareValue, firstChild, ownText } from "./declarations.js";
import { baseNameOf, foldersUpFrom, joinPath } from "./folders.js";
import {
  type ChainReader,
  each,
  type Files,
  type Handler,
  type Language,
  type ModuleTarget,
  words,
} from "./language.js";

const GLOBALS = namespace("");

const chains: Record<string, ChainReader> = {
  identifier: ownText,
  ...each("dot_index_expression method_index_expression", (node, reader) =>
    member(reader.chain(field(node, "table")), reader.text(node.lastNamedChild)),
  ),
  function_call(node, reader) {
    const callee = reader.chain(field(node, "name"));
    const [first, second] = childrenOf(field(node, "arguments"));
    if (callee === "require")
      return first?.type === "string" ? imported(reader.text(field(first, "content"))) : UNKNOWN;
    // This makes an instance, whose methods are those of the class that is its metatable.
    if (callee === "setmetatable") return reader.chain(second?.type === "identifier" ? second : first);
    return called(callee);
  },
  parenthesized_expression: firstChild,
  table_constructor: openedAt,
};

/** Gives a value to `name` or `table.name`. A name that no scope has declared is global. */
function assign(target: Node, value: Chain, isLocal: boolean, node: Node, reader: Reader, from?: number): void {
  const name = reader.text(target);
  reader.claim(target);
  if (target.type !== "identifier") {
    reader.assignField(reader.chain(target), value);
    return;
  }
  let { scope } = reader;
  while (!isLocal && scope.parent && !scope.locals?.has(name)) scope = scope.parent;
  if (!isLocal && !scope.locals?.has(name)) {
    reader.set(reader.module, name, value);
    reader.publish(GLOBALS, name, member(placeAt(reader.module.key), name));
  }
  reader.bind(name, value, node, { scope, local: true, from });
}

/** `name` is `f`, `M.f` or `Class:f`. `callable` is the function itself, which `node` is or holds. */
function defineFunction(node: Node, name: Node, callable: Node, bind: (chain: Chain) => void, reader: Reader): void {
  const table = field(name, "table");
  const isMethod = name.type === "method_index_expression";
  const { scope: outer } = reader;
  if (table) reader.open(node).prefix = `${reader.text(table)}.`;
  const scope = reader.define({
    kind: isMethod ? "method" : "function",
    name: reader.text(table ? name.lastNamedChild : name),
    node,
    signature: reader.source.slice(node.startIndex, field(callable, "parameters")?.endIndex),
    anonymous: true,
  });
  if (isMethod) reader.publish(Space.methods, reader.text(name.lastNamedChild), placeAt(scope.key));
  reader.scope = outer;
  bind(placeAt(scope.key));
  reader.scope = scope;
  reader.claim(callable);
  if (isMethod) reader.bind("self", reader.chain(table), name);
}

function assignment(node: Node, reader: Reader): void {
  const isLocal = node.parent?.type === "variable_declaration";
  const targets = childrenOf(childOfType(node, "variable_list")).filter(({ type }) => type !== "attribute");
  const values = childrenOf(childOfType(node, "expression_list"));
  for (const [position, target] of targets.entries()) {
    const written = values[position];
    const value = reader.chain(written);
    const isAlone = targets.length === 1;
    if (isAlone && written?.type === "function_definition") {
      defineFunction(node, target, written, (chain) => assign(target, chain, isLocal, node, reader), reader);
      continue;
    }
    assign(target, value, isLocal, node, reader);
    if (isAlone && reader.scope === reader.module && target.type === "identifier" && !value.startsWith(Root.module))
      declareValue("constant", node, value, reader, { name: reader.text(target), anonymous: true });
  }
}

const handlers: Record<string, Handler> = {
  assignment,
  function(node, reader) {
    const name = field(node, "name") ?? node;
    const isLocal = node.firstChild?.type === "local";
    defineFunction(node, name, node, (chain) => assign(name, chain, isLocal, node, reader, node.startIndex), reader);
  },
  closure: (node, reader) => void reader.open(node, "function"),
  table: (node, reader) => void reader.open(node, "object"),
  field(node, reader) {
    const [name, value] = [field(node, "name"), field(node, "value")];
    if (name?.type !== "identifier" || !value) return;
    const bind = (chain: Chain) => reader.set(reader.scope, reader.text(name), chain);
    if (value.type === "function_definition") defineFunction(node, name, value, bind, reader);
    else if (reader.chain(value) !== UNKNOWN) bind(reader.chain(value));
  },
  name: (node, reader) => reader.bind(reader.text(node), UNKNOWN, node, { local: true }),
  invocation(node, reader) {
    const chain = reader.chain(node);
    if (chain.startsWith(Root.module) && !chain.includes(" ")) reader.refer("imports", chain);
  },
  return(node, reader) {
    const value = reader.chain(node.firstNamedChild?.firstNamedChild);
    const owner = reader.enclosing("function", "method");
    if (owner.parent) reader.infer(owner, Slot.returns, value);
    else reader.set(reader.exports, Slot.value, value);
  },
};

/** `package.path` is not known, so the usual folders are tried, and then any file that is the only fit. */
function resolveModule(specifier: string, folder: string, files: Files): ModuleTarget | undefined {
  const endings = [".lua", "/init.lua"].map((ending) => specifier.replaceAll(".", "/") + ending);
  const roots = foldersUpFrom(folder).flatMap((above) => ["", "lua", "src"].map((name) => joinPath(above, name)));
  const near = roots.flatMap((root) => endings.map((ending) => joinPath(root, ending))).find((path) => files.has(path));
  const [only, rival] = endings.flatMap((ending) =>
    files.named(baseNameOf(ending)).filter((path) => path.endsWith(`/${ending}`)),
  );
  const path = near ?? (rival || !specifier.includes(".") ? undefined : only);
  return path === undefined ? undefined : { path };
}

export const lua: Language = {
  family: "lua",
  handlers,
  chains,
  isImport: (node) => /^(local\s+\w+\s*=\s*)?require\b/.test(node.text),
  classScope: "closed",
  undeclared: (name) => member(GLOBALS, name),
  explicitExports: true,
  constructors: [],
  builtInMethods: new Set(words("byte close find format gmatch gsub len lines lower match read rep sub upper write")),
  collectionMethods: new Map(),
  resolveModule,
};

import type { Node } from "web-tree-sitter";
import {
  type Chain,
  called,
  classOf,
  EXTERNAL,
  elementOf,
  imported,
  instanceOf,
  placeAt,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { type Handler, type Language, words } from "../language.js";
import { chains, namesIn, typeChain } from "./chains.js";
import { withShortCommentRuns } from "./comments.js";
import { misplaced } from "./indentation.js";
import { resolveModule, submodule } from "./modules.js";

/** Bases that add no methods. Any other base from outside the tree may hold whatever a class seems to lack. */
const EMPTY_BASE = /(^| )(object|ABC|Generic|Protocol)$/;

function definition(whole: Node, reader: Reader): void {
  const node = field(whole, "definition") ?? whole;
  reader.claim(node);
  const decorators = node === whole ? [] : childrenOf(whole).slice(0, -1);
  const applied = decorators.map(({ firstNamedChild }) => reader.chain(firstNamedChild));
  if (node.type === "class_definition") defineClass(whole, node, reader);
  else defineFunction(whole, node, applied, reader);
  for (const chain of applied) if (!chain.includes("%")) reader.refer("calls", called(chain));
}

function defineClass(whole: Node, node: Node, reader: Reader): void {
  const name = field(node, "name");
  const bases = field(node, "superclasses");
  const signature = reader.source.slice(node.startIndex, (bases ?? name)?.endIndex);
  reader.define({ kind: "class", name: reader.text(name), node: whole, signature });
  for (const base of childrenOf(bases)) {
    const chain = reader.chain(base.type === "subscript" ? field(base, "value") : base);
    if (!EMPTY_BASE.test(chain)) reader.inherit("extends", chain);
  }
}

function defineFunction(whole: Node, node: Node, decorators: Chain[], reader: Reader): void {
  const decorated = (pattern: RegExp) => decorators.some((chain) => pattern.test(chain));
  const name = reader.text(field(node, "name"));
  const parameters = field(node, "parameters");
  const returns = field(node, "return_type");
  const isMethod = reader.scope.kind === "class";
  const scope = reader.define({
    kind: isMethod ? "method" : "function",
    name,
    node: whole,
    signature: reader.source.slice(node.startIndex, (returns ?? parameters)?.endIndex),
    anonymous: decorated(/ (setter|deleter)$|(^| )overload$/),
  });
  const isProperty = decorated(/property$/);
  if (isProperty) reader.set(scope, Slot.value, called(placeAt(scope.key)));
  const returned = typeChain(returns, reader);
  if (returned !== UNKNOWN) reader.set(scope, Slot.returns, returned);

  const onClass = decorated(/^class(method|property)$/) || name === "__new__" || name === "__init_subclass__";
  const receiver = onClass ? classOf(THIS) : THIS;
  bindParameters(parameters, reader, isMethod && !decorated(/^staticmethod$/) ? receiver : undefined);
}

function bindParameters(parameters: Node | null, reader: Reader, receiver?: Chain): void {
  for (const [index, parameter] of childrenOf(parameters).entries()) {
    const plain = parameter.type === "identifier";
    const target = plain ? parameter : (field(parameter, "name") ?? parameter.firstNamedChild);
    const isSplat = !plain && /^\*/.test(reader.text(parameter));
    const declared = plain ? UNKNOWN : typeChain(field(parameter, "type"), reader);
    const chain = isSplat ? EXTERNAL : index === 0 && receiver ? receiver : declared;
    for (const name of namesIn(target)) reader.bind(reader.text(name), chain, parameter);
  }
}

/** Unpacking gives each name an unknown part of the value. */
function bindTarget(target: Node | null, chain: Chain, after: Node, reader: Reader, from?: number): void {
  for (const name of namesIn(target)) {
    reader.claim(name);
    reader.bind(reader.text(name), name === target ? chain : UNKNOWN, after, { from });
  }
}

function assignment(node: Node, reader: Reader): void {
  const target = field(node, "left");
  const annotated = typeChain(field(node, "type"), reader);
  const declared = annotated !== UNKNOWN && !/(TypeAlias|Final) %of$/.test(annotated);
  const value = declared ? annotated : reader.chain(field(node, "right"));
  if (target?.type === "attribute") {
    reader.assignField(reader.chain(target), value, declared);
  } else if (target?.type !== "identifier") {
    bindTarget(target, value, node, reader);
  } else if (reader.scope === reader.module || reader.scope.kind === "constant") {
    // In `a = b = 1`, the second name is met inside the first.
    reader.scope = reader.module;
    const signature = reader.text(node).split("\n", 1)[0] ?? "";
    reader.set(reader.define({ kind: "constant", name: reader.text(target), node, signature }), Slot.value, value);
  } else {
    reader.bind(reader.text(target), value, node, { declared: declared && reader.scope.hasMembers });
  }
}

function importFrom(node: Node, reader: Reader): void {
  const module = imported(reader.text(field(node, "module_name")).replace(/\s/g, ""));
  reader.refer("imports", module);
  for (const item of childrenOf(node).slice(1)) {
    if (item.type === "wildcard_import") {
      reader.set(reader.module, Slot.reexports, module);
    } else {
      const name = reader.text(field(item, "name") ?? item);
      reader.importAs(reader.text(field(item, "alias")) || name, module, name, node);
    }
  }
}

function importModules(node: Node, reader: Reader): void {
  for (const item of childrenOf(node)) {
    const dotted = reader.text(field(item, "name") ?? item);
    const alias = reader.text(field(item, "alias"));
    const [top = dotted] = dotted.split(".");
    reader.refer("imports", imported(dotted));
    reader.bind(alias || top, imported(alias ? dotted : top), node, { declared: reader.scope.hasMembers });
  }
}

function bindLoop(node: Node, reader: Reader, from?: number): void {
  const source = field(node, "right");
  if (source) bindTarget(field(node, "left"), elementOf(reader.chain(source)), source, reader, from);
}

/** `with value as name` and `except Type as name`. A context manager is taken to give itself. */
function alias(node: Node, reader: Reader): void {
  const value = reader.chain(node.firstNamedChild);
  const caught = node.parent?.type === "except_clause";
  const target = field(node, "alias");
  bindTarget(target?.firstNamedChild ?? target, caught ? instanceOf(value) : value, node, reader);
}

const handlers: Record<string, Handler> = {
  definition,
  assignment,
  alias,
  importFrom,
  import: importModules,
  loop: (node, reader) => bindLoop(node, reader),
  walrus: (node, reader) => bindTarget(field(node, "name"), reader.chain(field(node, "value")), node, reader),
  lambda(node, reader) {
    reader.open(node);
    bindParameters(field(node, "parameters"), reader);
  },
  comprehension(node, reader) {
    reader.open(node);
    for (const clause of node.namedChildren)
      if (clause.type === "for_in_clause") bindLoop(clause, reader, node.startIndex);
  },
  return(node, reader) {
    const chain = reader.chain(node.firstNamedChild);
    const isReceiver = chain === "self" && reader.scope.kind === "method";
    reader.infer(reader.scope, Slot.returns, isReceiver ? THIS : chain);
  },
};

export const python: Language = {
  family: "python",
  handlers,
  chains,
  isImport: (node) => /^(future_)?import_(from_)?statement$/.test(node.type),
  prepare: withShortCommentRuns,
  misplaced,
  classScope: "body",
  explicitExports: false,
  constructors: ["__init__", "__new__"],
  builtInMethods: new Set(
    words(`add append clear close copy count decode difference discard encode endswith extend find findall flush format
      get group groups index insert intersection items join keys lower lstrip match open pop popitem put read readline
      readlines remove replace reverse rsplit rstrip search seek setdefault sort split splitlines startswith strftime
      strip sub tell title union update upper values write writelines __init__ __new__`),
  ),
  collectionMethods: new Map([
    ["pop", "element"],
    ["popleft", "element"],
    ["copy", "same"],
  ]),
  resolveModule,
  submodule,
};

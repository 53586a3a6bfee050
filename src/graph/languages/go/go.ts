import type { Node } from "web-tree-sitter";
import {
  type Chain,
  constructed,
  elementOf,
  imported,
  listOf,
  member,
  namespace,
  placeAt,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import { Slot, Space } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childOfType, childrenOf, field, fields } from "../../facts/syntax.js";
import { bindTypeParameter, declare, declareValue, typeOf } from "../declarations.js";
import { folderOf } from "../folders.js";
import { type Handler, type Language, words } from "../language.js";
import { chains, valueAt } from "./chains.js";
import { BY_NAME, packageIn, resolveModule } from "./modules.js";
import { defineRoute } from "./routes.js";

function packageClause(node: Node, reader: Reader): void {
  const name = reader.text(node.firstNamedChild);
  const own = packageIn(folderOf(reader.path));
  // These share the folder with a package and are no part of it: its external tests, and programs kept out of the build.
  const isIgnored = /^\/\/go:build ignore\b/m.test(reader.source.slice(0, node.startIndex));
  const isApart = isIgnored || name.endsWith("_test");
  reader.share(isApart ? `${own}:${name}` : own);
  if (!isApart) reader.publish(namespace(BY_NAME + own), name, namespace(own));
}

function importSpec(node: Node, reader: Reader): void {
  const path = reader.text(field(node, "path")).slice(1, -1);
  const alias = reader.text(field(node, "name"));
  reader.refer("imports", imported(path));
  if (alias === "" || alias === ".") reader.set(reader.module, Slot.opens, imported(alias ? path : BY_NAME + path));
  else if (alias !== "_") reader.bind(alias, imported(path), node, { declared: true });
}

/** A spec's lines include its keyword, unless it is one of a group. */
function wholeOf(spec: Node): Node {
  const { parent } = spec;
  return parent && parent.lastChild?.type !== ")" ? parent : spec;
}

function bindTypeParameters(node: Node, reader: Reader): void {
  for (const parameter of childrenOf(field(node, "type_parameters")))
    for (const name of fields(parameter, "name"))
      bindTypeParameter(name, reader.chain(field(parameter, "type")), node, reader);
}

function typeSpec(node: Node, reader: Reader): void {
  const type = field(node, "type");
  const kind = type?.type === "struct_type" ? "class" : type?.type === "interface_type" ? "interface" : "type";
  const signature = `type ${reader.text(node).split(/[{\n]/, 1)[0]}`;
  const scope = declare(kind, node, reader, { first: wholeOf(node), signature });
  bindTypeParameters(node, reader);
  if (kind === "type") reader.set(scope, Slot.value, reader.chain(type));
  if (kind === "class") for (const each of childrenOf(type?.firstNamedChild)) structField(each, reader);
  if (kind === "interface") interfaceBody(childrenOf(type), reader);
}

function structField(node: Node, reader: Reader): void {
  const value = reader.chain(field(node, "type"));
  const names = fields(node, "name").map((name) => reader.text(name));
  if (names.length === 0) {
    reader.inherit("extends", typeOf(value));
    names.push(typeOf(value).replace(/^.* /, ""));
  }
  for (const name of names) reader.bind(name, value, node, { declared: true });
}

function interfaceBody(elements: Node[], reader: Reader): void {
  const { scope } = reader;
  const methods: string[] = [];
  for (const element of elements) {
    if (element.type === "method_elem") methods.push(reader.text(field(element, "name")));
    else if (element.namedChildCount === 1) reader.inherit("extends", typeOf(reader.chain(element)));
  }
  reader.set(scope, Slot.shape, methods.join(" "));
  for (const name of methods) reader.publish(Space.interfaces, name, placeAt(scope.key));
}

/** One type for each parameter or result, also where several names share one. */
function typesIn(list: Node | null): (Node | null)[] {
  if (list?.type !== "parameter_list") return list ? [list] : [];
  return childrenOf(list).flatMap((each) => Array(fields(each, "name").length || 1).fill(field(each, "type")));
}

function bindParameters(node: Node, reader: Reader): void {
  const lists = ["receiver", "parameters", "result"].map((name) => field(node, name));
  for (const parameter of lists.flatMap(childrenOf).filter(({ type }) => type.endsWith("parameter_declaration"))) {
    const type = reader.chain(field(parameter, "type"));
    const value = parameter.type.startsWith("variadic") ? listOf(type) : type;
    // In `func f(log log.Logger, at log.Level)`, the name hides the package only in the body.
    const from = field(node, "body")?.startIndex ?? node.endIndex;
    for (const name of fields(parameter, "name")) reader.bind(reader.text(name), value, parameter, { from });
  }
}

function defineFunction(kind: "function" | "method", node: Node, reader: Reader): void {
  const scope = declare(kind, node, reader);
  bindTypeParameters(node, reader);
  bindParameters(node, reader);
  const results = typesIn(field(node, "result"));
  for (const [position, type] of results.entries())
    reader.set(scope, Slot.returns + (position || ""), reader.chain(type));
  if (kind === "function") return;
  const shape = [typesIn(field(node, "parameters")), results].map((types) => types.map((type) => reader.text(type)));
  reader.set(
    scope,
    Slot.shape,
    shape
      .join(":")
      .replaceAll("interface{}", "any")
      .replace(/\w+\.|\s/g, ""),
  );
}

function method(node: Node, reader: Reader): void {
  const [receiver] = typesIn(field(node, "receiver"));
  const [type, ...typeParameters] = receiver?.descendantsOfType("type_identifier") ?? [];
  const own = member(THIS, reader.text(field(node, "name")));
  reader.extend(node, reader.text(type) || UNKNOWN, reader.text(type));
  // Once for the type, and once for the method.
  reader.refer("satisfies", own);
  defineFunction("method", node, reader);
  reader.refer("satisfies", own);
  for (const name of typeParameters) bindTypeParameter(name, UNKNOWN, node, reader);
}

function valueSpec(node: Node, reader: Reader): void {
  const { scope } = reader;
  const type = field(node, "type");
  const values = childrenOf(field(node, "value"));
  const names = fields(node, "name");
  for (const [position, target] of names.entries()) {
    const name = reader.text(target);
    const value = type ? reader.chain(type) : valueAt(values, position, reader);
    reader.scope = scope;
    if (scope !== reader.module) reader.bind(name, value, node);
    else if (name !== "_") declareValue("constant", wholeOf(node), value, reader, { name });
  }
}

function bindNames(list: Node | null, valueFor: (position: number) => Chain, node: Node, reader: Reader): void {
  if (!childOfType(node, ":=")) return;
  for (const [position, target] of childrenOf(list).entries()) {
    const name = reader.text(target);
    reader.claim(target);
    // `:=` only assigns to a name that its scope already has.
    if (!reader.scope.locals?.has(name)) reader.bind(name, valueFor(position), node);
  }
}

/** The variable of a type switch has the type of each case that names just one. */
function typeCase(node: Node, reader: Reader): void {
  reader.open(node);
  const alias = field(node.parent, "alias");
  const types = fields(node, "type");
  const value = reader.chain(types.length === 1 ? types[0] : null);
  if (alias) reader.bind(reader.text(alias), value, node, { from: types.at(-1)?.endIndex ?? node.startIndex });
}

const handlers: Record<string, Handler> = {
  package: packageClause,
  import: importSpec,
  type: typeSpec,
  value: valueSpec,
  method,
  typeCase,
  arguments: defineRoute,
  function: (node, reader) => defineFunction("function", node, reader),
  interfaceMethod(node, reader) {
    if (reader.scope.kind === "interface") defineFunction("method", node, reader);
  },
  closure(node, reader) {
    reader.open(node);
    bindParameters(node, reader);
  },
  shortDeclaration(node, reader) {
    const right = field(node, "right");
    const values = right?.type === "expression_list" ? childrenOf(right) : right ? [right] : [];
    bindNames(field(node, "left"), (position) => valueAt(values, position, reader), node, reader);
  },
  range(node, reader) {
    const element = elementOf(reader.chain(field(node, "right")));
    bindNames(field(node, "left"), (position) => (position === 1 ? element : UNKNOWN), node, reader);
  },
  literal(node, reader) {
    const type = typeOf(reader.chain(node));
    if (type !== UNKNOWN) reader.refer("calls", constructed(type));
  },
  // A bare key names a field, except in a map.
  keyed(node, reader) {
    const key = field(node, "key")?.firstNamedChild;
    if (key?.type === "identifier" && field(node.parent?.parent, "type")?.type !== "map_type") reader.claim(key);
  },
};

export const go: Language = {
  family: "go",
  handlers,
  chains,
  isImport: (node) => node.type === "import_declaration",
  classScope: "closed",
  nearestBaseWins: true,
  explicitExports: false,
  constructors: [],
  builtInMethods: new Set(
    words("Add Close Done Err Error Get Len Load Lock Read Reset Set Stop Store String Unlock Wait Write"),
  ),
  collectionMethods: new Map(),
  resolveModule,
};

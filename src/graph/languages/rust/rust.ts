import type { Node } from "web-tree-sitter";
import {
  type Chain,
  called,
  constructed,
  EXTERNAL,
  elementOf,
  imported,
  member,
  placeAt,
  UNKNOWN,
} from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import type { Reader } from "../../facts/reader.js";
import { childOfType, childrenOf, field, fields, leadingOf } from "../../facts/syntax.js";
import { bindTypeParameter, collectionMethods, declare, declareValue, firstKnown, typeOf } from "../declarations.js";
import { type Handler, type Language, words } from "../language.js";
import { asField, asModule, chains, inlineModules, pathChain, related, segmentsOf } from "./chains.js";
import { withoutMacros } from "./macros.js";
import { resolveModule } from "./modules.js";

const attributesOf = (item: Node) => leadingOf(item, "attribute_item");
const withAttributes = (item: Node) => ({ first: attributesOf(item)[0] ?? item });

function use(node: Node | null, prefix: string[], declaration: Node, reader: Reader): void {
  if (node?.type === "scoped_use_list" || node?.type === "use_list") {
    const path = [...prefix, ...segmentsOf(field(node, "path"), reader)];
    for (const item of childrenOf(field(node, "list") ?? node)) use(item, path, declaration, reader);
  } else if (node?.type === "use_wildcard") {
    const source = pathChain([...prefix, ...segmentsOf(node.firstNamedChild, reader)], reader, true);
    reader.set(reader.enclosing("namespace"), Slot.reexports, source);
    reader.refer("imports", source);
  } else if (node) {
    const alias = field(node, "alias");
    const path = [...prefix, ...segmentsOf(alias ? field(node, "path") : node, reader)];
    const isModule = path.length > 1 && path.at(-1) === "self";
    if (isModule) path.pop();
    const name = reader.text(alias) || (path.at(-1) ?? "");
    // Whether a name in lower case is a module or a function shows only where it is used.
    if (!isModule || asModule(name) === name) reader.importAs(name, pathChain(path, reader), undefined, declaration);
    if (asModule(name) !== name && name !== path[0])
      reader.importAs(asModule(name), pathChain(path, reader, true), undefined, declaration);
  }
}

function module(node: Node, reader: Reader): void {
  const name = reader.text(field(node, "name"));
  const { scope } = reader;
  if (field(node, "body")) {
    const inline = reader.open(node, "namespace", scope.prefix + name);
    inline.prefix += `${name}.`;
    reader.bind(asModule(name), placeAt(inline.key), node, { scope, declared: true, from: 0 });
    return;
  }
  const attributes = attributesOf(node).map((attribute) => reader.text(attribute));
  const path = /\bpath\s*=\s*"([^"]+)"/.exec(attributes.join())?.[1];
  const nested = (inlineModules(reader)[0]?.prefix ?? "").replaceAll(".", "/") + name.replace(/^r#/, "");
  reader.importAs(
    asModule(name),
    path ? related("path", reader, path) : related("mod", reader, nested),
    undefined,
    node,
  );
}

function bindTypeParameters(node: Node, reader: Reader): void {
  const predicates = childrenOf(childOfType(node, "where_clause"));
  for (const parameter of childrenOf(field(node, "type_parameters"))) {
    const name = field(parameter, "name");
    const predicate = predicates.find((each) => reader.text(field(each, "left")) === reader.text(name));
    bindTypeParameter(name, reader.chain(field(parameter, "bounds") ?? field(predicate, "bounds")), node, reader);
  }
}

function struct(node: Node, reader: Reader): void {
  declare("class", node, reader, withAttributes(node));
  bindTypeParameters(node, reader);
  const body = field(node, "body");
  const bindField = (name: string, type: Node | null) =>
    reader.bind(asField(name), reader.chain(type), node, { declared: true });
  for (const [position, type] of fields(body, "type").entries()) bindField(String(position), type);
  for (const each of childrenOf(body))
    if (each.type === "field_declaration") bindField(reader.text(field(each, "name")), field(each, "type"));
}

function impl(node: Node, reader: Reader): void {
  const type = segmentsOf(field(node, "type"), reader);
  const trait = field(node, "trait");
  reader.extend(node, pathChain(type, reader), type.at(-1) ?? "");
  bindTypeParameters(node, reader);
  if (trait) reader.inherit("implements", typeOf(reader.chain(trait)));
}

function defineFunction(node: Node, reader: Reader): void {
  const isMethod = reader.scope.kind === "extension" || reader.scope.kind === "interface";
  const scope = declare(isMethod ? "method" : "function", node, reader, withAttributes(node));
  const trait = isMethod ? field(node.parent?.parent, "trait") : null;
  scope.overrides = trait ? member(typeOf(reader.chain(trait)), reader.text(field(node, "name"))) : UNKNOWN;
  bindTypeParameters(node, reader);
  bindParameters(node, reader);
  reader.set(scope, Slot.returns, reader.chain(field(node, "return_type")));
}

function bindParameters(node: Node, reader: Reader): void {
  for (const parameter of childrenOf(field(node, "parameters")))
    bindPattern(field(parameter, "pattern") ?? parameter, reader.chain(field(parameter, "type")), parameter, reader);
}

/** Binds the names in a pattern, from the end of `after`. */
function bindPattern(pattern: Node | null | undefined, value: Chain, after: Node, reader: Reader): void {
  if (!pattern || pattern.type === "scoped_identifier") return;
  if (pattern.type === "identifier" || pattern.type === "shorthand_field_identifier") {
    const name = reader.text(pattern);
    if (!/^\p{Lu}/u.test(name)) reader.bind(name, value, after);
    return;
  }
  const type = field(pattern, "type");
  const condition = field(pattern, "condition");
  for (const part of childrenOf(pattern)) {
    if (part.id !== type?.id && part.id !== condition?.id)
      bindPattern(part, partOf(pattern, value, reader), after, reader);
  }
}

/** What the parts of a pattern match, when the whole matches `value`. */
function partOf(pattern: Node, value: Chain, reader: Reader): Chain {
  if (/^(match|mut|ref|reference)_pattern$/.test(pattern.type)) return value;
  const type = field(pattern, "type");
  return /^(Some|Ok)$/.test(reader.text(type)) ? elementOf(value) : UNKNOWN;
}

const handlers: Record<string, Handler> = {
  module,
  struct,
  impl,
  function: defineFunction,
  use: (node, reader) => use(field(node, "argument"), [], node, reader),
  externCrate(node, reader) {
    const name = reader.text(field(node, "name"));
    reader.importAs(
      asModule(reader.text(field(node, "alias")) || name),
      related("extern", reader, name),
      undefined,
      node,
    );
  },
  enum(node, reader) {
    const { key } = declare("enum", node, reader, withAttributes(node));
    bindTypeParameters(node, reader);
    for (const variant of childrenOf(field(node, "body")))
      if (variant.type === "enum_variant") reader.bind(reader.text(field(variant, "name")), placeAt(key), variant);
  },
  trait(node, reader) {
    declare("interface", node, reader, withAttributes(node));
    bindTypeParameters(node, reader);
    for (const bound of childrenOf(field(node, "bounds"))) reader.inherit("extends", typeOf(reader.chain(bound)));
  },
  alias(node, reader) {
    declareValue("type", node, reader.chain(field(node, "type")), reader, withAttributes(node));
    bindTypeParameters(node, reader);
  },
  constant: (node, reader) =>
    void declareValue("constant", node, reader.chain(field(node, "type")), reader, withAttributes(node)),
  macro(node, reader) {
    const name = reader.text(field(node, "name"));
    declare("function", node, reader, {
      ...withAttributes(node),
      signature: `macro_rules! ${name}`,
      boundAs: `${name}!`,
    });
  },
  macroCall: (node, reader) => reader.refer("calls", called(`${reader.chain(field(node, "macro"))}!`)),
  closure(node, reader) {
    reader.open(node);
    bindParameters(node, reader);
  },
  let(node, reader) {
    const declared = reader.chain(field(node, "type"));
    bindPattern(field(node, "pattern"), firstKnown(declared, reader.chain(field(node, "value"))), node, reader);
  },
  loop(node, reader) {
    const source = field(node, "value");
    reader.open(node);
    bindPattern(field(node, "pattern"), elementOf(reader.chain(source)), source ?? node, reader);
  },
  arm(node, reader) {
    const pattern = field(node, "pattern");
    reader.open(node);
    bindPattern(pattern, reader.chain(field(node.parent?.parent, "value")), pattern?.firstChild ?? node, reader);
  },
  literal: (node, reader) => reader.refer("calls", constructed(typeOf(reader.chain(node)))),
};

export const rust: Language = {
  family: "rust",
  handlers,
  chains,
  isImport: (node) => node.type === "use_declaration" || node.type === "extern_crate_declaration",
  prepare: withoutMacros,
  classScope: "closed",
  undeclared: (name) => (name.endsWith("::") ? imported(`extern::${name.slice(0, -2)}`) : EXTERNAL),
  explicitExports: false,
  constructors: [],
  builtInMethods: new Set(
    words(`and_then as_mut as_ref as_str borrow clear clone cmp collect contains count default drop eq expect extend filter
      find flush fmt from get get_mut insert into into_iter is_empty iter join len load lock map new next parse poll pop
      push read recv remove send set store take to_string unwrap write`),
  ),
  collectionMethods: collectionMethods(
    "as_mut as_ref as_slice clone cloned drain filter find first get get_mut into_iter iter iter_mut last lock map_err next ok ok_or pop rev take",
    "borrow borrow_mut expect unwrap unwrap_or unwrap_or_default unwrap_or_else",
  ),
  resolveModule,
};

import type { Node } from "web-tree-sitter";
import {
  type Chain,
  called,
  classOf,
  EXTERNAL,
  elementOf,
  imported,
  instanceOf,
  listOf,
  member,
  placeAt,
  THIS,
  UNKNOWN,
} from "../../facts/chain.js";
import type { Reader } from "../../facts/reader.js";
import type { Scope } from "../../facts/scope.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { firstChild, inField } from "../declarations.js";
import { baseNameOf } from "../folders.js";
import { type ChainReader, each, words } from "../language.js";

/** A module, a field and a function may all have one name, so the first two are bound under marked names. */
export const asModule = (name: string): string => (/^\p{Lu}/u.test(name) ? name : `${name}::`);
export const asField = (name: string): string => `.${name}`;

export const related = (relation: string, reader: Reader, name = ""): Chain =>
  imported(`${relation}:${baseNameOf(reader.path)}:${name}`);

/** The modules around the current scope in this file, innermost first. */
export function inlineModules(reader: Reader): Scope[] {
  const modules: Scope[] = [];
  for (let { scope } = reader; scope.parent; scope = scope.parent) if (scope.kind === "namespace") modules.push(scope);
  return modules;
}

/** The names in a path such as `a::B::<T>::c`. */
export function segmentsOf(node: Node | null | undefined, reader: Reader): string[] {
  if (!node) return [];
  if (node.type.startsWith("scoped_"))
    return [...segmentsOf(field(node, "path"), reader), reader.text(field(node, "name"))];
  if (node.type === "bracketed_type") return segmentsOf(node.firstNamedChild, reader);
  const inner = field(node, "type");
  return inner ? segmentsOf(inner, reader) : [reader.text(node).replace(/\s/g, "")];
}

export function pathChain(segments: string[], reader: Reader, endsInModule = false): Chain {
  const [first, ...rest] = segments.map((name, at) =>
    endsInModule || at < segments.length - 1 ? asModule(name) : name,
  );
  if (first === "Self") return rest.reduce(member, classOf(THIS));
  if (segments[0] === "crate") return rest.reduce(member, related("crate", reader));
  if (segments[0] !== "self" && segments[0] !== "super") return rest.reduce(member, first ?? UNKNOWN);
  const climbs = segments.filter((name) => name === "super").length;
  const around = [...inlineModules(reader), reader.module];
  const start = around[climbs];
  const root = start ? placeAt(start.key) : related("super", reader, String(climbs - around.length + 1));
  return rest.filter((name) => !/^super(::)?$/.test(name)).reduce(member, root);
}

const path: ChainReader = (node, reader) => pathChain(segmentsOf(node, reader), reader);

/** Pointers, whose methods are those of what they point to. */
const POINTERS = new Set(words("Box Rc Arc Pin Cow Ref RefMut MutexGuard ManuallyDrop"));
/** What holds values of its first type argument. An `Option` or a `Result` is a collection of at most one. */
const HOLDERS = new Set(words("Option Result Vec VecDeque HashSet BTreeSet Mutex RwLock RefCell"));

export const chains: Record<string, ChainReader> = {
  ...each("identifier scoped_identifier", path),
  self: () => THIS,
  field_expression: (node, reader) =>
    member(reader.chain(field(node, "value")), asField(reader.text(field(node, "field")))),
  call_expression(node, reader) {
    const written = field(node, "function");
    const callee = written?.type === "generic_function" ? field(written, "function") : written;
    if (callee?.type === "field_expression")
      return called(member(reader.chain(field(callee, "value")), reader.text(field(callee, "field"))));
    const chain = reader.chain(callee);
    const argument = () => reader.chain(childrenOf(field(node, "arguments"))[0]);
    if (/(^| )(Box|Rc|Arc|Pin) (new|pin|clone)$/.test(chain)) return argument();
    return chain === "Some" || chain === "Ok" ? listOf(argument()) : called(chain);
  },
  struct_expression: inField("name"),
  ...each("try_expression index_expression", (node, reader) => elementOf(firstChild(node, reader))),
  ...each("parenthesized_expression await_expression unary_expression", firstChild),
  reference_expression: inField("value"),
  ...each("string_literal raw_string_literal integer_literal float_literal primitive_type", () => EXTERNAL),

  ...each("type_identifier scoped_type_identifier", (node, reader) => instanceOf(path(node, reader))),
  ...each("generic_type generic_type_with_turbofish", (node, reader) => {
    const name = segmentsOf(node, reader).at(-1) ?? "";
    const argument = childrenOf(field(node, "type_arguments")).find(({ type }) => type !== "lifetime");
    if (POINTERS.has(name)) return reader.chain(argument);
    return HOLDERS.has(name) ? listOf(reader.chain(argument)) : instanceOf(path(node, reader));
  }),
  array_type: (node, reader) => listOf(reader.chain(field(node, "element"))),
  ...each("reference_type pointer_type type_cast_expression", inField("type")),
  ...each("dynamic_type abstract_type", inField("trait")),
  ...each("bounded_type trait_bounds", firstChild),
};

import type { Node } from "web-tree-sitter";
import { childrenOf, field, nextPast } from "../../facts/syntax.js";
import { type Expression, member, UNKNOWN } from "../../http/expression.js";
import {
  assignment,
  binary,
  callable,
  each,
  identifier,
  inner,
  list,
  namedFunction,
  number,
  subscript,
  template,
  ternary,
} from "../../http/reading/dialect.js";
import type { Dialect, FileReader } from "../../http/reading/reader.js";
import type { Binder } from "../../http/reading/scopes.js";

const CLOSURES = "arrow_function function_expression method_definition function_declaration";

const unquoted = (node: Node | null) => node?.text.replace(/^["']|["']$/g, "") ?? "";

function call(node: Node, reader: FileReader): Expression {
  const callee = field(node, "function") ?? field(node, "constructor");
  const args = reader.readAll(childrenOf(field(node, "arguments")));
  const [first] = args;
  if (first?.kind === "text" && /^(require|import)$/.test(callee?.text ?? ""))
    return { kind: "module", path: reader.path, specifier: first.text };
  return reader.call(node, reader.read(callee), args);
}

function object(node: Node, reader: FileReader): Expression {
  const entries = childrenOf(node).flatMap((entry): [string, Expression][] => {
    if (entry.type === "pair") return [[unquoted(field(entry, "key")), reader.read(field(entry, "value"))]];
    if (entry.type !== "spread_element") return [[(field(entry, "name") ?? entry).text, reader.read(entry)]];
    const spread = inner(entry, reader);
    return spread.kind === "record" ? Object.entries(spread.fields) : [["...", UNKNOWN]];
  });
  return { kind: "record", fields: Object.fromEntries(entries) };
}

function imports(node: Node, { path }: FileReader): Binder[] {
  const module: Expression = { kind: "module", path, specifier: unquoted(field(node, "source")) };
  return childrenOf(childrenOf(node)[0]).flatMap((part): Binder[] => {
    if (part.type === "identifier") return [{ name: part.text, value: () => member(module, "default") }];
    if (part.type === "namespace_import") return [{ name: part.lastChild?.text ?? "", value: () => module }];
    return childrenOf(part).map((item) => ({
      name: item.lastChild?.text ?? "",
      value: () => member(module, unquoted(field(item, "name"))),
    }));
  });
}

function variable(node: Node, reader: FileReader): Binder[] {
  const name = field(node, "name") ?? field(node, "property");
  const value = () => reader.declared(node, field(node, "value"), field(node, "type"));
  if (name?.type !== "object_pattern") return [{ name: name?.text ?? "", value }];
  return childrenOf(name).map((part) => {
    const key = field(part, "key") ?? field(part, "left") ?? part;
    return { name: (field(part, "value") ?? key).text, value: () => member(value(), key.text) };
  });
}

/** CommonJS exports are bound under the names by which they are imported. */
function assignmentOrExport(node: Node, reader: FileReader): Binder[] {
  return assignment(node, reader).map((binder) => ({
    ...binder,
    name: binder.name.replace(/^(module\.)?exports\./, "").replace(/^module\.exports$/, "default"),
  }));
}

/** `constructor(private http: HttpClient)` declares a field. */
function parameterProperty(node: Node, reader: FileReader): Binder[] {
  if (!/^(accessibility_modifier|readonly)$/.test(node.firstChild?.type ?? "")) return [];
  const value = () => reader.declared(node, field(node, "value"), field(node, "type"));
  return [{ name: `this.${field(node, "pattern")?.text}`, value }];
}

export const dialect: Dialect = {
  expressions: {
    ...each("parenthesized_expression await_expression as_expression satisfies_expression non_null_expression", inner),
    ...each("type_annotation generic_type decorator", inner),
    ...each("identifier type_identifier shorthand_property_identifier", identifier),
    ...each("string template_string", template),
    ...each("call_expression new_expression", call),
    ...each(CLOSURES, callable),
    object,
    number,
    array: list,
    binary_expression: binary,
    ternary_expression: ternary,
    member_expression: (node, reader) => reader.member(field(node, "object"), field(node, "property")?.text ?? ""),
    nested_type_identifier: (node, reader) => reader.member(field(node, "module"), field(node, "name")?.text ?? ""),
    subscript_expression: (node, reader) => subscript(field(node, "object"), field(node, "index"), reader),
  },
  binders: {
    ...each("variable_declarator field_definition public_field_definition", variable),
    ...each("assignment_expression augmented_assignment_expression", assignmentOrExport),
    import_statement: imports,
    function_declaration: namedFunction,
    required_parameter: parameterProperty,
    export_statement(node, reader) {
      const value = field(node, "value");
      return value ? [{ name: "default", value: () => reader.read(value) }] : [];
    },
  },
  calls: ["call_expression"],
  functions: CLOSURES.split(" "),
  classes: ["class_declaration", "abstract_class_declaration"],
  implicitThis: false,
  baseProperty: "defaults.baseURL",
  parameters(scope) {
    const only = field(scope, "parameter");
    return (only ? [only] : childrenOf(field(scope, "parameters"))).map((node, position) => ({
      name: (field(node, "pattern") ?? field(node, "left") ?? node).text,
      type: field(node, "type"),
      position,
    }));
  },
  annotated({ parent }) {
    if (parent?.type !== "decorator") return null;
    // TypeScript's grammar puts a method's decorators before it, and JavaScript's inside it.
    if (parent.parent?.type !== "class_body") return parent.parent;
    return nextPast(parent, "decorator");
  },
  annotations: (definition) =>
    [definition, definition.parent].flatMap((node) =>
      node && node.type !== "class_body" ? node.childrenForFieldName("decorator") : [],
    ),
};

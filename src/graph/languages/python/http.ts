import type { Node } from "web-tree-sitter";
import { childrenOf, field } from "../../facts/syntax.js";
import { type Expression, type Fields, member } from "../../http/expression.js";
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
} from "../../http/reading/dialect.js";
import type { Dialect, FileReader } from "../../http/reading/reader.js";
import type { Binder } from "../../http/reading/scopes.js";

function call(node: Node, reader: FileReader): Expression {
  const args: Expression[] = [];
  const named: Fields = {};
  for (const argument of childrenOf(field(node, "arguments"))) {
    if (argument.type !== "keyword_argument") args.push(reader.read(argument));
    else named[field(argument, "name")?.text ?? ""] = reader.read(field(argument, "value"));
  }
  return reader.call(node, reader.read(field(node, "function")), args, named);
}

function operation(node: Node, reader: FileReader): Expression {
  if (field(node, "operator")?.text !== "%") return binary(node, reader);
  const values = reader.read(field(node, "right"));
  const format = member(reader.read(field(node, "left")), "__mod__");
  return reader.call(node, format, values.kind === "list" ? values.parts : [values]);
}

function dictionary(node: Node, reader: FileReader): Expression {
  const pairs = childrenOf(node).flatMap((pair) => {
    const key = reader.read(field(pair, "key"));
    return key.kind === "text" ? [[key.text, reader.read(field(pair, "value"))]] : [];
  });
  return { kind: "record", fields: Object.fromEntries(pairs) };
}

function imports(node: Node, { path }: FileReader): Binder[] {
  const from = field(node, "module_name")?.text;
  return node.childrenForFieldName("name").map((item) => {
    const dotted = (field(item, "name") ?? item).text;
    const alias = field(item, "alias")?.text;
    const name = alias ?? dotted.replace(/\..*/, "");
    const module: Expression = { kind: "module", path, specifier: from ?? (alias ? dotted : name) };
    return { name, value: () => (from === undefined ? module : member(module, dotted)) };
  });
}

const target = (name: Node | null, value: () => Expression): Binder[] => [{ name: name?.text ?? "", value }];

export const dialect: Dialect = {
  expressions: {
    ...each("parenthesized_expression await type", inner),
    ...each("list tuple set", list),
    identifier,
    call,
    dictionary,
    integer: number,
    string: template,
    lambda: callable,
    binary_operator: operation,
    boolean_operator: binary,
    attribute: (node, reader) => reader.member(field(node, "object"), field(node, "attribute")?.text ?? ""),
    subscript: (node, reader) => subscript(field(node, "value"), field(node, "subscript"), reader),
    list_splat: (node, reader) => ({ kind: "join", parts: [inner(node, reader)] }),
    concatenated_string: (node, reader) => ({ kind: "join", parts: reader.readAll(childrenOf(node)) }),
    conditional_expression(node, reader) {
      const [consequence, , alternative] = childrenOf(node);
      return { kind: "either", parts: reader.readAll([consequence, alternative]) };
    },
  },
  binders: {
    ...each("import_statement import_from_statement", imports),
    function_definition: namedFunction,
    assignment: (node, reader) =>
      target(field(node, "left"), () => reader.declared(node, field(node, "right"), field(node, "type"))),
    augmented_assignment: assignment,
    as_pattern: (node, reader) => target(field(node, "alias"), () => inner(node, reader)),
  },
  calls: ["call"],
  functions: ["function_definition", "lambda"],
  classes: ["class_definition"],
  implicitThis: false,
  parameters(scope) {
    const all = childrenOf(field(scope, "parameters")).map((node) => ({
      name: /\w+/.exec(node.text)?.[0] ?? "",
      type: field(node, "type"),
    }));
    const receivers = /^(self|cls)$/.test(all[0]?.name ?? "") ? 1 : 0;
    return all.map((parameter, at) => ({ ...parameter, position: at - receivers }));
  },
  annotated: ({ parent }) => (parent?.type === "decorator" ? field(parent.parent, "definition") : null),
};

import type { Node } from "web-tree-sitter";
import { childrenOf, field } from "../../facts/syntax.js";
import { type Expression, type Fields, withLabel } from "../../http/expression.js";
import {
  assignment,
  binary,
  each,
  identifier,
  inner,
  list,
  namedFunction,
  number,
  quoted,
  ternary,
} from "../../http/reading/dialect.js";
import type { Dialect, FileReader } from "../../http/reading/reader.js";

function call(node: Node, reader: FileReader): Expression {
  const args: Expression[] = [];
  const named: Fields = {};
  for (const argument of childrenOf(field(node, "arguments"))) {
    if (argument.type !== "element_value_pair") args.push(reader.read(argument));
    else named[field(argument, "key")?.text ?? ""] = reader.read(field(argument, "value"));
  }
  const object = field(node, "object");
  const name = field(node, "name") ?? field(node, "type");
  return reader.call(node, object ? reader.member(object, name?.text ?? "") : reader.read(name), args, named);
}

function annotations(definition: Node | null): Node[] {
  const modifiers = definition?.namedChildren.find(({ type }) => type === "modifiers");
  return childrenOf(modifiers).filter(({ type }) => type.endsWith("annotation"));
}

/** A field filled in by `@Value` is known by its setting's name as well as its own. */
function variable(node: Node, reader: FileReader): Expression {
  const setting = annotations(node.parent).find(({ text }) => text.startsWith("@Value("));
  return withLabel(reader.declared(node, field(node, "value"), field(node.parent, "type")), setting?.text.slice(6));
}

export const dialect: Dialect = {
  expressions: {
    ...each("parenthesized_expression generic_type", inner),
    ...each("identifier type_identifier", identifier),
    ...each("method_invocation object_creation_expression annotation marker_annotation", call),
    string_literal: quoted,
    decimal_integer_literal: number,
    binary_expression: binary,
    ternary_expression: ternary,
    element_value_array_initializer: list,
    field_access: (node, reader) => reader.member(field(node, "object"), field(node, "field")?.text ?? ""),
  },
  binders: {
    assignment_expression: assignment,
    method_declaration: namedFunction,
    variable_declarator: (node, reader) => [
      { name: field(node, "name")?.text ?? "", value: () => variable(node, reader) },
    ],
  },
  calls: ["method_invocation", "annotation", "marker_annotation"],
  functions: ["method_declaration", "constructor_declaration", "lambda_expression"],
  classes: ["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"],
  implicitThis: true,
  parameters: (scope) =>
    childrenOf(field(scope, "parameters")).map((node, position) => ({
      name: (field(node, "name") ?? node).text,
      type: field(node, "type"),
      position,
    })),
  annotated: ({ parent }) => (parent?.type === "modifiers" ? parent.parent : null),
  annotations,
};

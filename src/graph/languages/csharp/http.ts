import type { Node } from "web-tree-sitter";
import { childrenOf, field } from "../../facts/syntax.js";
import type { Expression, Fields } from "../../http/expression.js";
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
  quoted,
  subscript,
  template,
  ternary,
} from "../../http/reading/dialect.js";
import type { Dialect, FileReader } from "../../http/reading/reader.js";
import type { Binder } from "../../http/reading/scopes.js";

const childOfType = (node: Node, pattern: RegExp) => node.namedChildren.find(({ type }) => pattern.test(type));
const withoutTypeArguments = (node: Node | null) => node?.text.replace(/<.*/s, "") ?? "";
const lastChild = (node: Node, reader: FileReader) => reader.read(childrenOf(node).at(-1));

function call(node: Node, reader: FileReader): Expression {
  const args: Expression[] = [];
  const named: Fields = {};
  for (const argument of childrenOf(childOfType(node, /argument_list$/))) {
    const name = /^(\w+)\s*=[^=>]/.exec(argument.text)?.[1];
    if (name === undefined) args.push(lastChild(argument, reader));
    else named[name] = lastChild(argument, reader);
  }
  for (const setting of childrenOf(childOfType(node, /^initializer_expression$/))) {
    named[field(setting, "left")?.text ?? ""] = reader.read(field(setting, "right"));
  }
  // `new()` takes its type from the declaration around it.
  const callee =
    field(node, "function") ?? field(node, "name") ?? field(node, "type") ?? field(node.parent?.parent, "type");
  return reader.call(node, reader.read(callee), args, named);
}

function variable(node: Node, reader: FileReader): Binder[] {
  const isProperty = node.type === "property_declaration";
  const value = () =>
    isProperty
      ? reader.declared(node, field(node, "value"), field(node, "type"))
      : reader.declared(node, childrenOf(node)[1], field(node.parent, "type"));
  return [{ name: field(node, "name")?.text ?? "", value }];
}

export const dialect: Dialect = {
  expressions: {
    ...each("parenthesized_expression await_expression postfix_unary_expression arrow_expression_clause", inner),
    ...each("generic_name nullable_type expression_element collection_element", inner),
    ...each("invocation_expression object_creation_expression implicit_object_creation_expression attribute", call),
    ...each("string_literal verbatim_string_literal", quoted),
    ...each("initializer_expression collection_expression", list),
    ...each("implicit_array_creation_expression array_creation_expression argument", lastChild),
    identifier,
    integer_literal: number,
    lambda_expression: callable,
    binary_expression: binary,
    conditional_expression: ternary,
    interpolated_string_expression: template,
    member_access_expression: (node, reader) =>
      reader.member(field(node, "expression"), withoutTypeArguments(field(node, "name"))),
    element_access_expression: (node, reader) =>
      subscript(field(node, "expression"), childrenOf(field(node, "subscript"))[0], reader),
  },
  binders: {
    ...each("variable_declarator property_declaration", variable),
    ...each("method_declaration local_function_statement", namedFunction),
    assignment_expression: (node, reader) =>
      node.parent?.type === "initializer_expression" ? [] : assignment(node, reader),
  },
  calls: ["invocation_expression", "object_creation_expression", "attribute"],
  functions: ["method_declaration", "constructor_declaration", "local_function_statement", "lambda_expression"],
  classes: ["class_declaration", "struct_declaration", "record_declaration"],
  implicitThis: true,
  baseProperty: "BaseAddress",
  parameters: (scope) =>
    childrenOf(childOfType(scope, /^parameter_list$/)).map((node, position) => ({
      name: field(node, "name")?.text ?? "",
      type: field(node, "type"),
      position,
    })),
  annotated: ({ parent }) => (parent?.type === "attribute_list" ? parent.parent : null),
  annotations: (definition) =>
    definition.namedChildren.filter(({ type }) => type === "attribute_list").flatMap(childrenOf),
};

(source_file) @file

[(class_declaration) (protocol_declaration)] @type
(typealias_declaration) @alias
(enum_entry) @enumCase
[
  (function_declaration)
  (protocol_function_declaration)
  (init_declaration)
  (deinit_declaration)
  (subscript_declaration)
] @function

[(statements) (lambda_literal) (if_statement)] @scope
(for_statement) @loop
[(property_declaration) (protocol_property_declaration)] @property
[(parameter) (lambda_parameter)] @parameter
(if_statement bound_identifier: (simple_identifier) @unwrapped)
(guard_statement bound_identifier: (simple_identifier) @unwrapped)

[(call_expression) (constructor_expression)] @call
[(user_type) (navigation_expression)] @reference
(value_argument value: (simple_identifier) @reference)

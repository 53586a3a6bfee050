(package_clause) @package
(import_spec) @import

[(type_spec) (type_alias)] @type
(function_declaration) @function
(method_declaration) @method
(method_elem) @interfaceMethod
(func_literal) @closure
[(var_spec) (const_spec)] @value

[
  (block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
  (expression_case) (communication_case)
] @scope
[(type_case) (default_case)] @typeCase
[(short_var_declaration) (receive_statement)] @shortDeclaration
(range_clause) @range

(composite_literal) @literal
(keyed_element) @keyed
[(call_expression) (type_conversion_expression)] @call
(argument_list) @arguments
(qualified_type) @qualified
[(selector_expression) (type_identifier)] @reference
(_expression/identifier) @reference

[(import_specification) (library_export) (part_directive) (part_of_directive)] @directive

[(class_definition) (extension_declaration)] @class
(mixin_declaration) @mixin
(enum_declaration) @enum
(type_alias) @alias
[
  (function_signature)
  (getter_signature)
  (setter_signature)
  (operator_signature)
  (constructor_signature)
  (constant_constructor_signature)
  (factory_constructor_signature)
  (redirecting_factory_constructor_signature)
] @function

[(block) (function_expression) (for_statement)] @scope
(for_loop_parts) @loop
[(formal_parameter) (initialized_variable_definition)] @variable
[(initialized_identifier) (static_final_declaration)] @listed

; The name directly inside these is no reference by itself.
[(unconditional_assignable_selector) (conditional_assignable_selector) (cascade_selector) (label)] @name

(selector) @selector
[(new_expression) (const_object_expression)] @call
[(identifier) (type_identifier)] @reference

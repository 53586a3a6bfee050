[(class_definition) (extension_declaration)] @class
(mixin_declaration) @mixin
(enum_declaration) @enum
(type_alias) @alias
(static_final_declaration) @constant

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

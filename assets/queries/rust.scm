(use_declaration) @use
(extern_crate_declaration) @externCrate
(mod_item) @module

[(struct_item) (union_item)] @struct
(enum_item) @enum
(trait_item) @trait
(impl_item) @impl
(type_item) @alias
[(const_item) (static_item)] @constant
[(function_item) (function_signature_item)] @function
(macro_definition) @macro
(closure_expression) @closure

[(block) (if_expression) (while_expression)] @scope
[(let_declaration) (let_condition)] @let
(for_expression) @loop
(match_arm) @arm

(struct_expression) @literal
(call_expression) @call
(macro_invocation) @macroCall
(scoped_type_identifier) @qualified
(type_identifier) @reference
(_expression/identifier) @reference
(_expression/scoped_identifier) @reference

(translation_unit) @file
(preproc_include) @include
[(preproc_def) (preproc_function_def)] @macro
(namespace_definition) @namespace
(namespace_alias_definition) @namespaceAlias
(using_declaration) @using

[(class_specifier) (struct_specifier) (union_specifier) (enum_specifier)] @specifier
(type_definition) @typedef
(alias_declaration) @alias
(function_definition) @function
(friend_declaration) @friend
[(declaration) (field_declaration)] @declaration
[(parameter_declaration) (optional_parameter_declaration)] @parameter

[(compound_statement) (for_statement) (if_statement) (catch_clause) (lambda_expression)] @scope
(for_range_loop) @loop

(new_expression) @new
(field_initializer) @initializer
(call_expression) @maker
(call_expression) @call
(qualified_identifier) @qualified
(type_identifier) @reference
(expression/identifier) @reference

(program) @program
(import_declaration) @import

[(class_declaration) (record_declaration)] @class
[(interface_declaration) (annotation_type_declaration)] @interface
(enum_declaration) @enum
(enum_constant) @enumConstant
(object_creation_expression (class_body) @anonymousClass)
(enum_constant (class_body) @anonymousClass)
[(method_declaration) (constructor_declaration) (compact_constructor_declaration)] @method
(lambda_expression) @lambda

[(block) (for_statement) (catch_clause) (try_with_resources_statement) (switch_rule)] @scope
(enhanced_for_statement) @loop
[(field_declaration) (constant_declaration) (local_variable_declaration)] @variables
(formal_parameter) @parameter
(spread_parameter) @rest
(catch_formal_parameter) @caught
(resource) @resource
(instanceof_expression) @instanceof
(type_pattern) @pattern

(object_creation_expression) @new
[(method_invocation) (explicit_constructor_invocation)] @call
[(annotation) (marker_annotation)] @annotation
(scoped_type_identifier) @qualified
[(type_identifier) (field_access) (method_reference)] @reference
(primary_expression/identifier) @reference

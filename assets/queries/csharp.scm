(compilation_unit) @file
(using_directive) @using
[(namespace_declaration) (file_scoped_namespace_declaration)] @namespace

[(class_declaration) (struct_declaration) (record_declaration)] @class
(interface_declaration) @interface
(enum_declaration) @enum
(delegate_declaration) @delegate
[(method_declaration) (constructor_declaration) (local_function_statement)] @method
[(operator_declaration) (conversion_operator_declaration) (indexer_declaration) (destructor_declaration)] @special
(property_declaration) @property

[(block) (for_statement) (catch_clause) (using_statement) (lambda_expression) (switch_expression_arm)] @scope
(foreach_statement) @loop
(variable_declarator) @variable
[(parameter) (catch_declaration) (declaration_expression) (declaration_pattern)] @name
(implicit_parameter) @implicitParameter

(object_creation_expression) @new
(constructor_initializer) @initializer
(initializer_expression) @members
(invocation_expression) @call
(argument_list) @arguments
(attribute) @attribute
[(member_access_expression) (qualified_name)] @reference
(lvalue_expression/identifier) @reference
(type/identifier) @reference
(type/generic_name) @reference

(program) @program
(namespace_definition) @namespace
(namespace_use_clause) @use
[(require_expression) (require_once_expression) (include_expression) (include_once_expression)] @require

(class_declaration) @class
[(interface_declaration) (trait_declaration)] @interface
(enum_declaration) @enum
(anonymous_class (declaration_list) @anonymousClass)
(use_declaration) @traits
(function_definition) @function
(method_declaration) @method
(const_element) @constant
(enum_case) @case
(property_element) @property

[(anonymous_function) (arrow_function)] @scope
[(simple_parameter) (variadic_parameter) (property_promotion_parameter) (catch_clause)] @parameter
(assignment_expression) @assignment
(foreach_statement) @loop
(return_statement) @return

(object_creation_expression) @new
[(function_call_expression) (member_call_expression) (nullsafe_member_call_expression) (scoped_call_expression)] @call
[(named_type) (class_constant_access_expression)] @reference
(primary_expression/name) @reference

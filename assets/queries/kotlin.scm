(source_file) @file
(import_header) @import

[(class_declaration) (object_declaration)] @type
(type_alias) @alias
(enum_entry) @enumEntry
(object_literal) @anonymousClass
(enum_entry (class_body) @anonymousClass)
[(function_declaration) (secondary_constructor)] @function
(lambda_literal) @lambda

[(statements) (when_expression) (anonymous_function) (getter) (setter)] @scope
(for_statement) @loop
(catch_block) @catch
(when_subject) @subject
(property_declaration) @property
[(parameter) (parameter_with_optional_type)] @parameter

; The names directly inside these are no references by themselves.
[(identifier) (navigation_suffix)] @names
(value_argument) @argument

[(call_expression) (infix_expression) (constructor_invocation) (constructor_delegation_call)] @call
(callable_reference) @callableReference
[(user_type) (navigation_expression) (directly_assignable_expression)] @reference
[(simple_identifier) (interpolated_identifier)] @reference

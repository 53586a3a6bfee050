(function_declaration) @function
(function_definition) @closure
(table_constructor) @table
(field) @field
[(block) (for_statement)] @scope

(assignment_statement) @assignment
(parameters (identifier) @name)
(variable_declaration (variable_list (identifier) @name))
(for_generic_clause (variable_list (identifier) @name))
(return_statement) @return

(function_call) @invocation
(function_call) @call
(dot_index_expression) @reference
(arguments (identifier) @reference)

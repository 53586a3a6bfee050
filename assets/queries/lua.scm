(function_declaration) @function
(assignment_statement) @assignment
(field) @field
(block) @scope

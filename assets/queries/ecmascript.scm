; What JavaScript and TypeScript share.

[(function_declaration) (generator_function_declaration)] @function
[(arrow_function) (function_expression) (generator_function)] @closure
(method_definition) @method
[(class_declaration) (class)] @class
(object) @object
(pair) @pair
[(shorthand_property_identifier) (spread_element)] @shorthand
[(statement_block) (for_statement) (switch_body)] @scope

(import_statement) @import
(export_statement) @export

(variable_declarator) @variable
(assignment_expression) @assignment
(for_in_statement) @loop
(catch_clause) @catch
(if_statement) @narrowing
(return_statement) @return

(call_expression) @invocation
(arguments) @arguments
[(call_expression) (new_expression) (decorator)] @call
[(member_expression) (shorthand_property_identifier)] @reference
(primary_expression/identifier) @reference

[(decorated_definition) (function_definition) (class_definition)] @definition
(lambda) @lambda
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @comprehension

(import_statement) @import
(import_from_statement) @importFrom

(assignment) @assignment
(named_expression) @walrus
(for_statement) @loop
(as_pattern) @alias
(return_statement) @return

(call) @call
(attribute) @reference
(primary_expression/identifier) @reference

(compilation_unit) @file
(import_declaration) @import

[(class_definition) (object_definition) (package_object) (given_definition)] @class
(trait_definition) @trait
(enum_definition) @enum
(type_definition) @type
[(function_definition) (function_declaration)] @function

[(block) (indented_block) (for_expression)] @scope
[(val_definition) (var_definition) (val_declaration) (class_parameter) (parameter)] @value
[(lambda_expression) (case_clause)] @lambda
(enumerator) @enumerator

[(call_expression) (instance_expression)] @call
(stable_type_identifier) @qualified
[(type_identifier) (field_expression)] @reference
(field_expression value: (identifier) @reference)
(arguments (identifier) @reference)

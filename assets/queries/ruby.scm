(program) @program
[(class) (module)] @class
[(method) (singleton_method)] @method
(singleton_class) @singleton
(alias) @alias
(undef) @undef

[(block) (do_block) (lambda)] @scope
[(method_parameters) (block_parameters) (lambda_parameters) (exception_variable)] @parameters
[(assignment) (operator_assignment)] @assignment
(for) @loop
(body_statement (_) @statement)
(return) @statement

(call) @send
[(identifier) (super)] @bareName
(scope_resolution) @nestedConstant
(constant) @reference

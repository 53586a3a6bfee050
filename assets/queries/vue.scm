(pair) @option
(return_statement) @exposed

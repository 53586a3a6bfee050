(function_definition) @function
(command) @command

[(class_definition) (object_definition) (package_object) (given_definition)] @class
(trait_definition) @trait
(enum_definition) @enum
(type_definition) @type
[(function_definition) (function_declaration)] @function
(compilation_unit (val_definition) @constant)
(object_definition (template_body (val_definition) @constant))

(abstract_class_declaration) @class
(public_field_definition) @field
(property_signature) @field
[(method_signature) (abstract_method_signature)] @methodSignature
(function_signature) @functionSignature
(interface_declaration) @interface
(type_alias_declaration) @typeAlias
(object_type) @object
(enum_declaration) @enum
(internal_module) @namespace
(type_parameter) @typeParameter

[(nested_type_identifier) (type_identifier)] @typeReference

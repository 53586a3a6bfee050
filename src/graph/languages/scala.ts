import { UNKNOWN } from "../facts/chain.js";
import { field } from "../facts/syntax.js";
import { declare, declareValue, functionKind } from "./declarations.js";
import { outlineOnly } from "./outline-only.js";

export const scala = outlineOnly("scala", "import_declaration", {
  class: (node, reader) => void (field(node, "name") && declare("class", node, reader)),
  trait: (node, reader) => void declare("interface", node, reader),
  enum: (node, reader) => void declare("enum", node, reader),
  type: (node, reader) => void declareValue("type", node, UNKNOWN, reader),
  function(node, reader) {
    declare(functionKind(reader), node, reader);
  },
  // A `val` at the top of a file, or in an object, which is where Scala keeps constants.
  constant(node, reader) {
    const pattern = field(node, "pattern");
    if (pattern?.type === "identifier") declareValue("constant", node, UNKNOWN, reader, { name: reader.text(pattern) });
  },
});

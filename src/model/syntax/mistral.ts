import type { Syntax } from "./syntax.js";
import { leadingJson } from "./values.js";

/** `[TOOL_CALLS]NAME[ARGS]{…}`. Older tokenizers put an id before the arguments. */
export const mistral: Syntax = {
  marks: ["[TOOL_CALLS]"],
  opener: /^\[TOOL_CALLS\]\s*([\w.-]+)(?:\[CALL_ID\]\w*)?(?:\[ARGS\])?\s*(?=\{)/,
  read(text, name) {
    const found = leadingJson(text);
    return found && { calls: [{ name, arguments: found.json }], rest: found.rest };
  },
};

import type { Syntax } from "./syntax.js";
import { leadingJson } from "./values.js";

const CHANNEL = /(?:<\|channel\|>\w+)?/.source;

/** gpt-oss: `<|channel|>commentary to=functions.NAME<|message|>{…}<|call|>`. The recipient may also come first. */
export const harmony: Syntax = {
  marks: ["<|start|>", "<|channel|>", "to=functions."],
  opener: new RegExp(
    `^(?:<\\|start\\|>assistant)?${CHANNEL} ?to=(?:functions\\.)?([\\w.-]+)(?:<\\|(?:channel|constrain)\\|>|[\\w ]){0,60}<\\|message\\|>\\s*`,
  ),
  read(text, name) {
    const found = text.startsWith("{") ? leadingJson(text) : undefined;
    return found && { calls: [{ name, arguments: found.json }], rest: found.rest.replace(/^\s*<\|call\|>/, "") };
  },
};

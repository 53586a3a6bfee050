import type { Syntax } from "./syntax.js";
import { leadingJson } from "./values.js";

/** The recipient may come before the channel. In real replies it is also written in the channel's place. */
const BEFORE_NAME = /(?:<\|start\|>assistant)?(?:(?:<\|channel\|>\w+)? ?to=|<\|channel\|>(?=\w+\.))(?:functions\.)?/;
const AFTER_NAME = /(?:<\|(?:channel|constrain)\|>|[\w =]){0,60}<\|message\|>\s*/;

/** gpt-oss: `<|channel|>commentary to=functions.NAME<|message|>{…}<|call|>` */
export const harmony: Syntax = {
  marks: ["<|start|>", "<|channel|>", "to=functions."],
  opener: new RegExp(`^${BEFORE_NAME.source}([\\w.-]+)${AFTER_NAME.source}`),
  read(text, name) {
    const found = text.startsWith("{") ? leadingJson(text) : undefined;
    return found && { calls: [{ name, arguments: found.json }], rest: found.rest.replace(/^\s*<\|call\|>/, "") };
  },
};

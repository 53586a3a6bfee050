import type { Syntax } from "./syntax.js";
import { rawValueReader, typedArguments } from "./values.js";

const KEY = /^\s*<arg_key>([^<]*)<\/arg_key>\s*<arg_value>/;
const END = /^\s*<\/tool_call>/;

const readValue = rawValueReader(
  /<\/arg_value>(?=\s*(?:<arg_key>|<\/tool_call>))/,
  /<tool_call>\s*[\w.-]+\s*<arg_key>/,
  /<\/tool_call>/,
);

/** `<tool_call>NAME<arg_key>KEY</arg_key><arg_value>VALUE</arg_value></tool_call>` */
export const glm: Syntax = {
  marks: ["<tool_call>"],
  opener: /^<tool_call>\s*([\w.-]+)(?=\s*(?:<arg_key>|<\/tool_call>))/,
  read(text, name, tools) {
    const written: [string, string][] = [];
    let rest = text;
    while (!END.test(rest)) {
      const [tags, key = ""] = KEY.exec(rest) ?? [];
      const found = tags && readValue(rest.slice(tags.length));
      if (!found) return undefined;
      written.push([key.trim(), found.value]);
      rest = found.rest;
    }
    return { calls: [{ name, arguments: typedArguments(name, written, tools) }], rest: rest.replace(END, "") };
  },
};

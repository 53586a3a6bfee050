import type { Syntax } from "./syntax.js";
import { rawValueReader, typedArguments } from "./values.js";

const START = /<(?:function=|invoke name=)"?([\w.-]+)"?>/;
const PARAMETER = /^\s*<parameter(?:=| name=)"?([^">\n]+)"?>(?:\r?\n)?/;
const END = /^\s*(?:<\/(?:function|invoke)>(?:\s*<\/(?:tool_call|function_calls)>)?|<\/tool_call>)/;

const readValue = rawValueReader(
  /\n?<\/parameter>(?=\s*(?:<parameter[= ]|<\/(?:function|invoke|tool_call)>))/,
  /<(?:function=|invoke name=)[^>\n]+>\s*<parameter[= ]/,
  /<\/(?:function|invoke)>/,
);

/** `<function=NAME><parameter=KEY>VALUE</parameter></function>`: Qwen3-Coder, and Qwen from 3.5 on. */
export const qwen: Syntax = {
  marks: ["<tool_call>", "<function_calls>", "<function=", "<invoke name="],
  opener: new RegExp(`^(?:<(?:tool_call|function_calls)>\\s*)?${START.source}(?=\\s*(?:<parameter|</|$))`),
  read(text, name, tools) {
    const written: [string, string][] = [];
    let rest = text;
    for (let parameter = PARAMETER.exec(rest); parameter; parameter = PARAMETER.exec(rest)) {
      const found = readValue(rest.slice(parameter[0].length));
      if (!found) return undefined;
      written.push([parameter[1] ?? "", found.value]);
      rest = found.rest;
    }
    if (!END.test(rest)) return undefined;
    return { calls: [{ name, arguments: typedArguments(name, written, tools) }], rest: rest.replace(END, "") };
  },
};

import type { Syntax } from "./syntax.js";
import { rawValueReader } from "./values.js";

const QUOTE = '<|"|>';
/** Gemma's own quote, an ordinary string, a bare key, or any other character. */
const TOKEN = /^(?:<\|"\|>|"[^"\\]*(?:\\.[^"\\]*)*"|([\w$.-]+)(?=\s*:)|.)/s;

const readString = rawValueReader(/<\|"\|>(?=\s*[,:}\]])/, /<\|tool_call>call:[\w.-]+\{/, /<tool_call\|>/);

/** `<|tool_call>call:NAME{KEY:<|"|>text<|"|>,n:42}<tool_call|>`: JSON, but with bare keys and raw strings. */
export const gemma: Syntax = {
  marks: ["<|tool_call>"],
  opener: /^<\|tool_call>\s*call:([\w.-]+)(?=\{)/,
  read(text, name) {
    let json = "";
    let depth = 0;
    let rest = text;
    do {
      const [token, key] = TOKEN.exec(rest) ?? [];
      if (token === undefined) return undefined;
      rest = rest.slice(token.length);
      if (token === QUOTE) {
        const found = readString(rest);
        if (!found) return undefined;
        json += JSON.stringify(found.value);
        rest = found.rest;
      } else json += key ? JSON.stringify(key) : token;
      depth += Number(token === "{") - Number(token === "}");
    } while (depth > 0);
    // The model goes on to open the result, which is where it is stopped.
    return { calls: [{ name, arguments: json }], rest: rest.replace(/^\s*<tool_call\|>(<\|tool_response>)?/, "") };
  },
};

import { openedAt } from "../../facts/chain.js";
import { Slot } from "../../facts/facts.js";
import { childrenOf, field } from "../../facts/syntax.js";
import { nameOf } from "../javascript/definitions.js";
import { componentLanguage } from "./component.js";
import type { Attribute, Markup, Range, TemplateSyntax } from "./markup.js";

function attribute({ name, at, quoted, hasValue }: Attribute, markup: Markup): void {
  // `:id` is short for `:id="id"`.
  if (!hasValue && name.startsWith(":")) markup.keepShorthand([at + 1, at + name.length], (word) => `"${word}"`);
  if (!quoted || !/^([:@#]|v-|slot-scope$)/.test(name)) return;
  const value = markup.text.slice(...quoted);
  const [from, to] = quoted;
  if (/^(#|v-slot|slot-scope)/.test(name)) {
    markup.declare(value, to);
  } else if (name === "v-for") {
    const separator = /\s(in|of)\s/.exec(value);
    if (!separator) return;
    markup.declare(value.slice(0, separator.index), to);
    expression([from + separator.index + separator[0].length, to], markup);
  } else {
    // A listener may be several statements.
    const isStatements = /^(@|v-on:)/.test(name) && !/^\s*function\b/.test(value);
    expression(quoted, markup, isStatements ? ["{", "}"] : undefined);
  }
}

function expression(range: Range, markup: Markup, brackets?: [string, string]): void {
  markup.keep(range);
  markup.enclose(range, brackets);
}

const syntax: TemplateSyntax = {
  brace(markup) {
    if (markup.take(/\{+/y)?.[0] === "{") return;
    const from = markup.at;
    if (markup.seek(/\}\}/g)) expression([from, markup.at], markup);
  },
  bracesInTags: false,
  attribute,
  // Blocks such as `<i18n>`, and a template in Pug.
  isOpaque: (tag, depth) =>
    /\sv-pre\b/.test(tag) || (depth === 0 && !/^<template(?![^>]*\slang=["'](?!html))/.test(tag)),
};

/** In the Options API, the template sees `methods`, `computed` and what `setup` returns. So does `this`. */
export const vue = componentLanguage(syntax, {
  option(node, reader) {
    const value = field(node, "value");
    if (value?.type !== "object" || !/^(methods|computed)$/.test(nameOf(node, reader))) return;
    reader.set(reader.module, Slot.opens, openedAt(value));
    reader.set(reader.scope, Slot.reexports, openedAt(value));
  },
  exposed(node, reader) {
    const [value] = childrenOf(node);
    if (value?.type === "object" && /^(method|function):setup$/.test(reader.scope.key))
      reader.set(reader.module, Slot.opens, openedAt(value));
  },
});

import { called, placeAt, UNKNOWN } from "../../facts/chain.js";
import { MODULE_KEY } from "../../facts/facts.js";
import { javascript } from "../javascript/javascript.js";
import type { Handler, Language } from "../language.js";
import { Markup, type TemplateSyntax } from "./markup.js";

/** A language whose files hold scripts and a template. The file is the component, and its tag calls it. */
export function componentLanguage(syntax: TemplateSyntax, handlers: Record<string, Handler> = {}): Language {
  const component: Handler = (node, reader) => {
    const { components, locals } = new Markup(reader.source, syntax);
    reader.set(reader.exports, "default", placeAt(MODULE_KEY));
    for (const tag of components) reader.refer("calls", called(nameOfTag(tag).replaceAll(".", " ")));
    for (const { name, from, until } of locals) reader.bind(name, UNKNOWN, node, { local: true, from, until });
  };
  return {
    ...javascript,
    handlers: { ...javascript.handlers, component, ...handlers },
    prepare: (text) => new Markup(text, syntax).code,
    spellOut(text, name) {
      const shorthands = new Markup(text, syntax).shorthands.filter((each) => each.name === name);
      const pieces = shorthands.map(
        ({ at, insertion }, index) => text.slice(shorthands[index - 1]?.at ?? 0, at) + insertion,
      );
      return pieces.join("") + text.slice(shorthands.at(-1)?.at ?? 0);
    },
  };
}

/** `<user-card>` is `UserCard`. */
const nameOfTag = (tag: string) =>
  tag.includes("-") ? tag.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase()) : tag;

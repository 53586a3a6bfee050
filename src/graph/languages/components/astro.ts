import { componentLanguage } from "./component.js";

const ONLY_COMMENT = /^\s*(\/\*(?:(?!\*\/)[\s\S])*\*\/\s*)?$/;

export const astro = componentLanguage({
  preamble(markup) {
    if (!markup.take(/\s*---/y)) return;
    const from = markup.at;
    markup.seek(/^---/gm);
    markup.keep([from, markup.at]);
  },
  brace(markup) {
    const range = markup.readBraces();
    if (ONLY_COMMENT.test(markup.text.slice(...range))) markup.erase(range);
    else markup.enclose(range);
  },
  bracesInTags: true,
  markupInCode: true,
  isOpaque: (tag) => /^<[^>]*\sis:raw\b/.test(tag),
});

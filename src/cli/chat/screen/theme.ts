import type { MarkdownTheme, SelectListTheme } from "@mariozechner/pi-tui";
import { out } from "../../terminal.js";

export const LIST_THEME: SelectListTheme = {
  selectedPrefix: out.cyan,
  selectedText: out.cyan,
  description: out.dim,
  scrollInfo: out.dim,
  noMatch: out.dim,
};

/** The terminal's own colours, which suit its background. A style is closed on each line, since lines are drawn one by one. */
const SYNTAX = Object.fromEntries(
  Object.entries({
    "comment quote meta": out.dim,
    "keyword selector-tag": out.magenta,
    "string regexp addition": out.green,
    "number literal symbol attr": out.yellow,
    "title section name": out.blue,
    "built_in type": out.cyan,
    deletion: out.red,
  }).flatMap(([names, style]) =>
    names.split(" ").map((name) => [name, (text: string) => text.replace(/.+/g, (line) => style(line))]),
  ),
);

let highlight = (code: string, _language: string) => code;

/** The grammars take longer to load than the rest of the screen, so code is plain until this has been called. */
export async function loadHighlighting(): Promise<void> {
  if (!out.isColorSupported) return;
  const { common, createEmphasize } = await import("emphasize");
  const emphasize = createEmphasize(common);
  highlight = (code, language) =>
    emphasize.registered(language) ? emphasize.highlight(language, code, SYNTAX).value : code;
}

export const MARKDOWN_THEME: MarkdownTheme = {
  ...{
    heading: out.bold,
    bold: out.bold,
    italic: out.italic,
    underline: out.underline,
    strikethrough: out.strikethrough,
  },
  ...{ link: out.blue, linkUrl: out.dim, code: out.cyan, listBullet: out.dim, hr: out.dim },
  ...{ quote: out.dim, quoteBorder: out.dim, codeBlock: String, codeBlockBorder: out.dim },
  highlightCode: (code, language = "") => highlight(code, language).split("\n"),
};

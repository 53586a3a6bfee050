// The published types bring in the browser's globals, which clash with Node's.
declare module "turndown" {
  interface Element {
    localName: string;
    textContent: string | null;
    getAttribute(name: string): string | null;
  }

  interface Rule {
    filter: string | string[] | ((node: Element) => boolean);
    replacement(content: string, node: Element): string;
  }

  export default class TurndownService {
    constructor(options: Record<string, string>);
    escape: (text: string) => string;
    addRule(name: string, rule: Rule): this;
    turndown(html: string): string;
  }
}

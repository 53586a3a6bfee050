import { blank, words } from "../language.js";

/** Offsets into the text: the first character, and the one after the last. */
export type Range = [from: number, to: number];

export interface Attribute {
  name: string;
  /** Where the name starts. */
  at: number;
  /** Between the quotes, if the value has any. */
  quoted?: Range;
  hasValue: boolean;
}

/** What one framework adds to HTML. */
export interface TemplateSyntax {
  /** Reads what comes before the markup. */
  preamble?(markup: Markup): void;
  /** Called at each `{` in text. It moves `markup.at` on. */
  brace(markup: Markup): void;
  /** Whether braces hold code in a tag too, as in `<a href="/{id}" {...rest}>`. */
  bracesInTags: boolean;
  /** Whether code may hold markup, as in JSX. */
  markupInCode?: boolean;
  attribute?(attribute: Attribute, markup: Markup): void;
  /** Whether an element holds something other than markup, as `<style>` always does. */
  isOpaque?(tag: string, depth: number): boolean;
}

/** A name that a template declares, as a loop does. */
export interface Local {
  name: string;
  from: number;
  until: number;
}

/** An attribute whose name is also its value, as in `<A {b} />`. */
export interface Shorthand {
  name: string;
  /** Where `insertion` goes, to give the attribute a value of its own. */
  at: number;
  insertion: string;
}

const VOID_ELEMENTS = new Set(words("area base br col embed hr img input link meta param source track wbr"));
const IN_TEXT = /<!--|<\/?[A-Za-z>]|\{/g;
const TAG_NAME = /<\/?([^\s/>{]*)/y;
const IN_TAG = /\/?>|\{|[^\s=>/{"']+/g;
const IN_CODE = /[{}"'`/<]/g;
const IN_TEMPLATE_STRING = /\\.|`|\$\{/gs;
const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/y;
const REGULAR_EXPRESSION = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]?|[^/\\\n[])*\/?/y;
/** Matches where a value is due, so that `/` and `<` are no operators. */
const BEFORE_VALUE = /(?<=(?:[(,=:[!&|?{;]|=>|\breturn|\*\/)\s*)/y;
const DATA_SCRIPT = /\stype=["']?(?!module|(text|application)\/(java|type)script)\w/;

/**
 * Reduces a component to its code, with every offset kept. Scripts stay as they are, each expression of the template
 * becomes a statement in brackets, and all else becomes spaces: `<p>{f(x)}</p>` gives `  ;[f(x)]    `.
 */
export class Markup {
  at = 0;
  /** The tags that name components, as written. */
  readonly components = new Set<string>();
  readonly locals: Local[] = [];
  readonly shorthands: Shorthand[] = [];
  private readonly output: string[];
  private readonly stack: { name: string; locals: Local[] }[] = [];
  private readonly openCounts = new Map<string, number>();
  /** Markup inside code becomes an array, whose items a comma separates. */
  private separator = ";";

  constructor(
    readonly text: string,
    private readonly syntax: TemplateSyntax,
  ) {
    this.output = blank(text).split("");
    syntax.preamble?.(this);
    while (this.readNext());
  }

  get code(): string {
    return this.output.join("");
  }

  keep([from, to]: Range): void {
    for (let at = from; at < to; at++) this.output[at] = this.text.charAt(at);
  }

  erase([from, to]: Range): void {
    for (let at = from; at < to; at++) this.put(at, " ");
  }

  /** Line breaks stay, whatever is put there. */
  put(at: number, character: string): void {
    if (at < this.text.length && this.text[at] !== "\n" && this.text[at] !== "\r") this.output[at] = character;
  }

  /** Keeps a name that is used without braces or quotes. */
  keepName([from, to]: Range): void {
    if (!/^[\w$]+(\.[\w$]+)*$/.test(this.text.slice(from, to))) return;
    this.separate(from);
    this.keep([from, to]);
  }

  /** Keeps the name of an attribute that stands for its value too. `value` is how that would be written. */
  keepShorthand(range: Range, value: (name: string) => string): void {
    const name = this.text.slice(...range);
    this.keepName(range);
    this.shorthands.push({ name, at: range[1], insertion: `=${value(name)}` });
  }

  /** Makes a statement of the code in a range, by putting brackets on either side of it. */
  enclose([from, to]: Range, [opening, closing] = ["[", "]"]): void {
    this.separate(from - 1);
    this.put(from - 1, opening);
    this.put(to, closing);
  }

  /** Keeps the code from the `{` at hand to its `}`, moves past that, and gives the range between them. */
  readBraces(): Range {
    const from = ++this.at;
    let kept = from;
    for (let depth = 1; ; ) {
      const token = this.seek(IN_CODE);
      if (token === "{") depth++;
      if (token === undefined || (token === "}" && --depth === 0)) break;
      if (token === "<" && this.syntax.markupInCode && this.sees(/<[A-Za-z>!]/y) && this.sees(BEFORE_VALUE)) {
        this.keep([kept, this.at]);
        this.readMarkupInCode();
        kept = this.at;
      } else if (token === "`") {
        this.skipTemplateString();
      } else if (!this.take(STRING_OR_COMMENT)) {
        if (token === "/" && this.at > from && this.sees(BEFORE_VALUE)) this.take(REGULAR_EXPRESSION);
        else this.at++;
      }
    }
    this.keep([kept, this.at]);
    return [from, this.at++];
  }

  /** Starts an element or a block. */
  open(name: string): void {
    this.stack.push({ name, locals: [] });
    this.openCounts.set(name, (this.openCounts.get(name) ?? 0) + 1);
  }

  /** Ends the innermost element or block of this name, and those in it that have no end tag. */
  close(name: string): void {
    while (this.openCounts.get(name)) {
      const { name: closed, locals } = this.stack.pop() ?? { name, locals: [] };
      this.openCounts.set(closed, (this.openCounts.get(closed) ?? 1) - 1);
      for (const local of locals) local.until = this.at;
      if (closed === name) return;
    }
  }

  /** Declares the names in a pattern, from an offset to the end of the innermost element or block. */
  declare(pattern: string, from: number): void {
    for (const [name] of pattern.replace(/=[^,}\])]*/g, "").matchAll(/(?<![\w$])[A-Za-z_$][\w$]*(?![\w$]|\s*:)/g)) {
      const local = { name, from, until: this.text.length };
      this.locals.push(local);
      this.stack.at(-1)?.locals.push(local);
    }
  }

  /** Moves to the next match of a global pattern, or else to the end. */
  seek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    this.at = match?.index ?? this.text.length;
    return match?.[0];
  }

  /** Moves past a sticky pattern, if it matches here. */
  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    this.at += match?.[0].length ?? 0;
    return match;
  }

  private sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.text);
  }

  private separate(before: number): void {
    let at = before - 1;
    while (this.output[at] === "\n" || this.output[at] === "\r") at--;
    if (this.output[at] === " ") this.put(at, this.separator);
  }

  private readNext(): boolean {
    const token = this.seek(IN_TEXT);
    if (token === "{") this.syntax.brace(this);
    else if (token === "<!--") this.take(/[\s\S]*?(?:-->|$)/y);
    else if (token?.startsWith("</")) this.readEndTag();
    else if (token) this.readElement();
    return token !== undefined;
  }

  private readTagName(): string {
    const name = this.take(TAG_NAME)?.[1] ?? "";
    if (/^[A-Z]|\./.test(name)) this.keepName([this.at - name.length, this.at]);
    if (/^[A-Z]|[.-]/.test(name)) this.components.add(name);
    return name;
  }

  private readEndTag(): void {
    const name = this.readTagName();
    this.take(/[^<>]*>?/y);
    this.close(name);
  }

  private readElement(): void {
    const start = this.at;
    const name = this.readTagName();
    const depth = this.stack.length;
    this.open(name);
    const isEmpty = this.readAttributes() === "/>";
    const tag = this.text.slice(start, this.at);
    if (isEmpty || VOID_ELEMENTS.has(name)) {
      this.close(name);
    } else if (name === "script" || name === "style" || this.syntax.isOpaque?.(tag, depth)) {
      const from = this.at;
      this.seek(new RegExp(`</${name.replace(/\W/g, "\\$&")}\\s*>`, "g"));
      if (name !== "script" || DATA_SCRIPT.test(tag) || this.separator !== ";") return;
      this.separate(from);
      this.keep([from, this.at]);
    }
  }

  /** Gives what ends the tag. */
  private readAttributes(): string | undefined {
    for (;;) {
      const token = this.seek(IN_TAG);
      if (token === "{" && this.syntax.bracesInTags) {
        const { at } = this;
        this.syntax.brace(this);
        const name = this.text.slice(at + 1, this.at - 1).trim();
        if (/^[\w$]+$/.test(name)) this.shorthands.push({ name, at, insertion: `${name}=` });
        continue;
      }
      const { at } = this;
      this.at += token?.length ?? 0;
      if (token === undefined || token.endsWith(">")) return token;
      const hasValue = this.take(/\s*=\s*/y) !== null;
      const quoted = hasValue ? this.readValue() : undefined;
      this.syntax.attribute?.({ name: token, at, quoted, hasValue }, this);
    }
  }

  private readValue(): Range | undefined {
    const quote = this.take(/["'`]|[^\s>{]*/y)?.[0] ?? "";
    if (this.syntax.bracesInTags && quote === "" && this.sees(/\{/y)) this.syntax.brace(this);
    if (!/^["'`]$/.test(quote)) return undefined;
    const from = this.at;
    const holdsCode = this.syntax.bracesInTags && (quote === "`" || !this.syntax.markupInCode);
    const end = new RegExp(holdsCode ? `[${quote}{]` : quote, "g");
    while (this.seek(end) === "{") this.syntax.brace(this);
    return [from, this.at++];
  }

  /** Reads elements that follow each other in code, as in `a && <B>{c}</B>`, which becomes `a && [B,[c] ,B]`. */
  private readMarkupInCode(): void {
    const { separator } = this;
    const depth = this.stack.length;
    this.put(this.at, "[");
    this.separator = ",";
    while (this.readNext() && (this.stack.length > depth || this.sees(/\s*<[A-Za-z!]/y)));
    this.separator = separator;
    this.put(this.at - 1, "]");
  }

  private skipTemplateString(): void {
    this.at++;
    for (let token = this.seek(IN_TEMPLATE_STRING); token; token = this.seek(IN_TEMPLATE_STRING)) {
      this.at += token === "${" ? 1 : token.length;
      if (token === "`") return;
      if (token === "${") this.readBraces();
    }
  }
}

import { Markdown, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@mariozechner/pi-tui";
import { counted, out, plain } from "../../terminal.js";
import { Scrollback } from "./scrollback.js";
import { MARKDOWN_THEME } from "./theme.js";

/** A model's words, which may still be growing. */
export interface Prose {
  setText(text: string): void;
}

interface Block {
  draw(width: number): string[];
  /** A call, or a line about one. No blank line parts it from the one before. */
  isStep?: boolean;
  drawn?: string[];
}

/** Each redraw walks every line, so the oldest blocks go, seldom and many at once. */
const BLOCKS = { most: 1500, kept: 1000 };
const MOST_LINES = 2000;
const MESSAGE_LINES = 12;

/** Text broken at spaces into lines that fit. */
export const wrapped = (text: string, width: number) => wrapTextWithAnsi(text.replaceAll("\t", "    "), width);

/** The library ends the program at a line that is too wide. */
export const fitted = (line: string, width: number) =>
  visibleWidth(line) > width ? truncateToWidth(line, width, "…") : line;

/** All that has been said and done in the chat. Only Markdown and messages are made plain here. */
export class Transcript {
  private blocks: Block[] = [];
  /** Of the terminal when it was last drawn in. Undefined to draw everything again. */
  private size?: { width: number; rows: number };
  private scrollback = new Scrollback();
  private isExpanded = false;

  constructor(private readonly onChange: () => void) {}

  add(text: string): void {
    if (text !== "") this.push({ draw: (width) => wrapped(withinLimit(text.replace(/\n+$/, "")), width) });
  }

  addLine(text: string): void {
    this.push({ draw: (width) => wrapped(text, width), isStep: true });
  }

  addMessage(message: string): void {
    const lines = withinLimit(plain(message)).split("\n");
    this.push({
      draw: (width) => {
        const shown = this.isExpanded ? lines : lines.slice(0, MESSAGE_LINES);
        const rows = wrapped(shown.join("\n"), width - 2).map(
          (row, at) => `${at ? " " : out.cyan("›")} ${out.bold(row)}`,
        );
        return [...rows, ...hint(lines.length - shown.length)];
      },
    });
  }

  addProse(text: string): Prose {
    const markdown = new Markdown(asMeant(text), 0, 0, MARKDOWN_THEME);
    const block: Block & Prose = {
      draw: (width) => markdown.render(width).map((line) => line.trimEnd()),
      setText: (longer) => {
        markdown.setText(asMeant(longer));
        block.drawn = undefined;
        this.onChange();
      },
    };
    this.push(block);
    return block;
  }

  /** A heading, and the `last` lines of a body until the user expands it. */
  addFolded(heading: string, body: string, last: number): void {
    const lines = body.trim() === "" ? [] : withinLimit(body.trimEnd().replaceAll("\t", "    ")).split("\n");
    this.push({
      isStep: true,
      draw: (width) => {
        const hidden = Math.max(0, lines.length - last);
        const rows = this.isExpanded ? wrapped(lines.join("\n"), width - 4) : lines.slice(hidden);
        const shown = lines.length > 0 ? rows.map((row) => `    ${out.dim(row)}`) : [];
        return [...wrapped(heading, width), ...(last > 0 && !this.isExpanded ? hint(hidden) : []), ...shown];
      },
    });
  }

  remove(prose: Prose): void {
    this.blocks = this.blocks.filter((block: object) => block !== prose);
    this.onChange();
  }

  clear(): void {
    this.blocks = [];
    this.size = undefined;
    this.onChange();
  }

  toggleExpanded(): void {
    this.isExpanded = !this.isExpanded;
    this.size = undefined;
    this.onChange();
  }

  /** With `below` lines under it, in a terminal of so many `rows`. */
  render(width: number, below: number, rows: number): string[] {
    const { size } = this;
    const isStale = width !== size?.width || rows !== size.rows;
    this.size = { width, rows };
    const lines = this.blocks.flatMap((block, at) => {
      if (isStale || !block.drawn) block.drawn = block.draw(width).map((line) => fitted(line, width));
      const joins = at === 0 || (block.isStep && this.blocks[at - 1]?.isStep);
      return joins ? block.drawn : ["", ...block.drawn];
    });
    if (isStale) {
      // A resize clears the screen. To draw more than it held would repeat the whole chat in the terminal's history.
      const cleared = size ? Math.ceil(Math.max(rows, size.rows * Math.max(1, size.width / width))) - below : Infinity;
      this.scrollback = new Scrollback(Math.max(0, lines.length - cleared));
    }
    return this.scrollback.settle(lines, below, rows);
  }

  private push(block: Block): void {
    if (this.blocks.push(block) > BLOCKS.most) [this.blocks, this.size] = [this.blocks.slice(-BLOCKS.kept), undefined];
    this.onChange();
  }
}

/** Outside code, the renderer would make `__init__.py` bold and drop a list's checkboxes. */
function asMeant(markdown: string): string {
  return plain(markdown).replace(
    /(`+)[\s\S]*?(?:\1|$(?![\s\S]))|__(\w+)__|(?<=^ *[-*] )\[([ x])\](?= )/gm,
    (whole, code, name, tick) => (code ? whole : name ? `\\_\\_${name}\\_\\_` : tick === "x" ? "☑" : "☐"),
  );
}

const hint = (hidden: number) => (hidden > 0 ? [out.dim(`    … ${counted(hidden, "more line")} (Ctrl-O)`)] : []);

function withinLimit(text: string): string {
  const lines = text.split("\n");
  if (lines.length <= MOST_LINES) return text;
  const cut = out.yellow(`… ${counted(lines.length - MOST_LINES, "line")} not shown`);
  return [...lines.slice(0, MOST_LINES / 2), cut, ...lines.slice(-MOST_LINES / 2)].join("\n");
}

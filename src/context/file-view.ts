import type { ParsedSymbol } from "../graph/symbol.js";
import { termsOf } from "../graph/words.js";
import type { Sight } from "../memory/log.js";
import { estimateTokens } from "../model/estimate.js";
import { weighTerms } from "../search/query.js";
import { firstLines } from "./clip.js";
import { bestRegion, wordInterest } from "./excerpt.js";
import { joinSights, linesIn, merged, type Range, type Source, showRange, showRanges, sightOf } from "./source.js";

/** Code as a result shows it. */
export interface View extends Sight {
  text: string;
}

/** What the reader of a view has, and wants. */
export interface Reader {
  budget: number;
  /** The text that is in the window already. Lines that it holds are pointed to, not repeated. */
  inView?: string;
  /** Words that say which parts of a long file matter. */
  focus?: string;
}

/** For the headings, and the note on what was left out. */
const FRAME_TOKENS = 45;
/** A pointer to fewer lines saves too little to be worth the reader's search for them. */
const LEAST_REPEAT = 8;
/** The view of a long file takes a `share` of the budget, or `least` tokens if that has them. The rest are parts of it. */
const LONG_FILE = { share: 0.6, least: 900, outline: 0.35, head: 0.12, part: 0.4 };

/** These lines, as far as they fit, and how to get the rest. */
export function viewLines(source: Source, [from, to]: Range, { budget, inView = "" }: Reader): View {
  const texts = [`## ${source.path}`];
  let [last, room] = [from - 1, budget - FRAME_TOKENS];
  for (const { range, isRepeat } of splitAtRepeats(source, [from, to], inView)) {
    const lines = linesIn(source, range);
    const shown = isRepeat ? lines : firstLines(lines, Math.max(room, FRAME_TOKENS));
    last = range[0] + shown.length - 1;
    const [heading] = showRange(source, [range[0], last]).split("\n", 1);
    texts.push(isRepeat ? `@@ ${range[0]}-${last}: unchanged, as shown above` : [heading, ...shown].join("\n"));
    room -= estimateTokens(texts.at(-1) ?? "");
    if (shown[0] !== lines[0]) texts.push(`[Too long to show whole: line ${last}. \`cut -c\` prints a part of it.]`);
    if (last < range[1] || room <= 0) break;
  }
  if (last < to) texts.push(`[For the rest: read ${source.path}:${last + 1}-${to}]`);
  return { text: texts.join("\n"), ...sightOf(source, [[from, last]], "read") };
}

function splitAtRepeats(source: Source, [from, to]: Range, inView: string): { range: Range; isRepeat: boolean }[] {
  const isShown = (range: Range) => range[1] <= to && inView.includes(linesIn(source, range).join("\n"));
  const parts: { range: [number, number]; isRepeat: boolean }[] = [];
  for (let line = from; line <= to; ) {
    const isRepeat = inView !== "" && isShown([line, line + LEAST_REPEAT - 1]);
    let end = isRepeat ? line + LEAST_REPEAT - 1 : line;
    while (isRepeat && isShown([line, end + 1])) end++;
    const last = parts.at(-1);
    if (last?.isRepeat === isRepeat) last.range[1] = end;
    else parts.push({ range: [line, end], isRepeat });
    line = end + 1;
  }
  return parts;
}

/** A file or a symbol: whole if it fits, else its outline and the parts that match the reader's words best. */
export function viewSymbol(source: Source, { startLine, endLine }: ParsedSymbol, reader: Reader): View {
  const whole: Range = [startLine, Math.min(endLine, source.lines.length)];
  const chunks = source.chunks.filter((chunk) => startLine <= chunk.endLine && chunk.startLine <= endLine);
  const lines = linesIn(source, whole);
  if (chunks.length < 3 || firstLines(lines, reader.budget - FRAME_TOKENS).length === lines.length) {
    return viewLines(source, whole, reader);
  }

  const room = Math.max(reader.budget * LONG_FILE.share, Math.min(LONG_FILE.least, reader.budget - FRAME_TOKENS));
  const ranked = rankChunks(source, chunks, reader.focus ?? "");
  const outline = outlineOf(ranked, room * LONG_FILE.outline);
  const head = firstLines(lines.slice(0, (chunks[1]?.startLine ?? startLine) - startLine), room * LONG_FILE.head);
  const parts: Range[] = head.length > 0 ? [[startLine, startLine + head.length - 1]] : [];
  let left = room - estimateTokens([outline, ...head].join("\n"));
  for (const chunk of ranked.filter(({ score }) => score > 0)) {
    const part = bestPart(source, chunk, reader.focus ?? "", Math.min(left, room * LONG_FILE.part));
    if (!part) break;
    parts.push(part);
    left -= estimateTokens(showRange(source, part));
  }
  const advice = `[Too long to show whole: lines ${whole.join("-")}. Read ${source.path}::NAME, or some lines.]`;
  return {
    text: `${showRanges(source, merged(parts, 1))}\n${advice}\nOutline: ${outline}`,
    ...joinSights([sightOf(source, parts, "ranked")]),
  };
}

type Scored = ParsedSymbol & { score: number };

/** By the words that they share with `focus`, the rarer in this file the better. A symbol that it names comes first. */
function rankChunks(source: Source, chunks: ParsedSymbol[], focus: string): Scored[] {
  const wanted = weighTerms(focus);
  const named = new Set(focus.match(/[\p{L}\p{N}_$]+/gu));
  const terms = chunks.map(
    ({ startLine, endLine }) => new Set(termsOf(linesIn(source, [startLine, endLine]).join("\n"))),
  );
  const rarity = new Map(
    [...wanted.keys()].map((term) => [
      term,
      Math.log(chunks.length / (0.5 + terms.filter((held) => held.has(term)).length)),
    ]),
  );
  const scored = chunks.map((chunk, at) => {
    const weigh = (held: Iterable<number>) =>
      [...held].reduce((sum, term) => sum + (wanted.get(term) ?? 0) * Math.max(0, rarity.get(term) ?? 0), 0);
    const words = weigh(terms[at] ?? []) / Math.log(8 + (terms[at]?.size ?? 0)) + weigh(termsOf(chunk.name)) / 2;
    const name = chunk.name.replace(/^.*\./, "");
    return { ...chunk, score: named.has(name) && /[_A-Z]/.test(name) ? 3 * words + 5 : words };
  });
  return scored.sort((a, b) => b.score - a.score);
}

/** Names and first lines in source order. Where not all fit, the outermost and the best ranked do. */
function outlineOf(ranked: Scored[], budget: number): string {
  const entry = ({ name, startLine }: Scored) => `${name.replace(/^.*(?=\.)/, "")} ${startLine}`;
  const parts = ranked.filter(({ kind }) => kind !== "module");
  const isOuter = ({ name, kind }: Scored) => kind === "class" && !name.includes(".");
  const wanted = [...parts.filter(isOuter).slice(0, budget / 20), ...parts];
  const unique = [...new Set(wanted)];
  const kept = unique.slice(0, firstLines(unique.map(entry), budget).length).sort((a, b) => a.startLine - b.startLine);
  // A member is listed by its short name only straight after its own class or a sibling.
  const owner = (symbol?: Scored) => symbol?.name.split(".", 1)[0];
  const listed = kept.map((one, at) =>
    owner(one) === owner(kept[at - 1]) ? entry(one) : `${one.name} ${one.startLine}`,
  );
  return listed.join(", ") + (kept.length < parts.length ? `, and ${parts.length - kept.length} more` : "");
}

function bestPart(source: Source, { startLine, endLine }: Scored, focus: string, budget: number): Range | undefined {
  if (budget < FRAME_TOKENS) return undefined;
  const lines = linesIn(source, [startLine, endLine]).map((text, at) => ({ number: startLine + at, text }));
  const region = bestRegion(lines, wordInterest(lines, weighTerms(focus)), budget);
  const from = region[0]?.number;
  return from === undefined ? undefined : [from, from + region.length - 1];
}

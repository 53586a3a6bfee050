import { firstLines } from "../../context/clip.js";
import { KeyholeError } from "../../errors.js";
import { readOutput } from "../../memory/outputs.js";
import { isWithin } from "../../workspace/grep.js";
import { type Action, TAKES, type Turn } from "../action.js";
import { findArea, findPlace, type Place, placeIfAny } from "../places.js";
import { viewOf } from "../view.js";
import { someOf } from "../wording.js";

const STORED = /^@(\w+)(?::(\d+)(?:-(\d+))?)?$/;
const HINT_TOKENS = 30;
const NAMES_OFFERED = 12;

export const open: Action = {
  usage: "open SYMBOL - or PATH, or PATH:FROM-TO",
  purpose: "navigate",
  argument: TAKES.place,
  async perform(turn, { argument }) {
    const { run, budget } = turn;
    const [, id, from = "1", to] = STORED.exec(argument) ?? [];
    if (id) return { text: pageOf(storedText(turn, id), id, budget, Number(from), to ? Number(to) : undefined) };

    const place = await placeIfAny(run, argument);
    const folder = place ? undefined : await folderListing(turn, argument);
    if (folder) return { text: folder };
    const { name, text, seen } = viewOf(run, place ?? (await refuse(turn, argument)), budget);
    return { text, seen, opened: [name] };
  },
};

/** As many of a stored text's lines as fit, and how to get the next. */
export function pageOf(text: string, id: string, budget: number, from = 1, to = Infinity): string {
  const lines = text.split("\n");
  const [first, last] = [Math.max(1, from), Math.min(to, lines.length)];
  if (first > last) throw new KeyholeError("input", `There are no such lines: @${id} has lines 1-${lines.length}.`);
  const shown = firstLines(lines.slice(first - 1, last), Math.max(HINT_TOKENS, budget - HINT_TOKENS));
  const next = first + shown.length;
  return [...shown, ...(next <= last ? [`For the rest: open @${id}:${next}-${last}`] : [])].join("\n");
}

/** Says why there is no such place. A model that guesses at a name in a real file is told the file's names. */
async function refuse({ run }: Turn, name: string): Promise<Place> {
  const [file = "", wanted] = name.split("::");
  const names = run.graph
    .symbolsIn(file)
    .slice(1)
    .map((symbol) => symbol.name);
  const isGuess = wanted && names.length > 0 && run.graph.symbolsNamed(wanted.replace(/^.*\./, "")).length === 0;
  if (isGuess) throw new KeyholeError("input", `${file} has no ${wanted}. It has: ${someOf(names, NAMES_OFFERED)}.`);
  return findPlace(run, name);
}

function storedText({ run, state }: Turn, id: string): string {
  const text = id === "task" ? state.task : readOutput(run.graph.tree, run.id, id);
  if (text === undefined) throw new KeyholeError("input", `There is no stored output @${id}.`);
  return text;
}

async function folderListing({ run }: Turn, name: string): Promise<string | undefined> {
  const area = await findArea(run, name);
  if (!area) return undefined;
  const depth = area.path === "" ? 1 : area.path.split("/").length + 1;
  const entries = area.graph.files().flatMap(({ path }) => {
    const parts = path.split("/");
    return isWithin(path, area.path)
      ? area.prefix + parts.slice(0, depth).join("/") + (parts.length > depth ? "/" : "")
      : [];
  });
  return [...new Set(entries)].join("\n") || "The folder is empty.";
}

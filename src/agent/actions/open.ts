import { firstLines } from "../../context/clip.js";
import { KeyholeError } from "../../errors.js";
import { readOutput } from "../../memory/outputs.js";
import { isWithin } from "../../workspace/grep.js";
import { type Action, TAKES, type Turn } from "../action.js";
import { findArea, findPlace, placeIfAny } from "../places.js";
import { viewOf } from "../view.js";

const STORED = /^@(\w+)(?::(\d+)(?:-(\d+))?)?$/;
const HINT_TOKENS = 30;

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
    const { name, text, seen } = viewOf(run, place ?? (await findPlace(run, argument)), budget);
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

import { InvalidArgumentError, Option } from "commander";

export function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

function list(text: string): string[] {
  const items = text.split(",").map((item) => item.trim());
  if (items.includes("")) throw new InvalidArgumentError("It must be one value, or several with commas between them.");
  return items;
}

function shard(text: string): { index: number; count: number } {
  const [, index = 0, count = 0] = /^(\d{1,9})\/(\d{1,9})$/.exec(text)?.map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError("It must be I/N with I from 1 to N, such as 2/4.");
  return { index, count };
}

const TASKS = [
  new Option("--tasks <dir-or-jsonl>", "tasks, seeded bugs or SWE-bench rows"),
  new Option("--clones <dir>", "local clones for SWE-bench rows, as OWNER+NAME"),
  new Option("--only <a,b>", "the tasks whose id contains one of these").argParser(list),
  new Option("--rung <a,b>", "the tasks of these rungs").argParser((text) => list(text).map(count)),
  new Option("--every <n>", "every Nth task").argParser(count),
  new Option("--shard <i/n>", "the Ith of N parts").argParser(shard),
  new Option("--seconds <n>", "the time for one task").argParser(count).default(300),
  new Option("--parallel <n>", "how many tasks at once").argParser(count).default(1),
  new Option("--out <dir>", "where results are kept and resumed from (default: .keyhole/bench)"),
  new Option("--keep", "keep each run's tree in the out folder"),
];

const AXES = [
  new Option("--policy <a,b>", "retention policies").argParser(list),
  new Option("--window <a,b>", "windows").argParser(list),
  new Option("--lead <a,b>", "leads: harness, model, auto").argParser(list),
  new Option("--reset <a,b>", "when to clear the context: step, budget").argParser(list),
  new Option("--handoff <a,b>", "who writes a handoff: harness, model").argParser(list),
  new Option("--protocol <a,b>", "how the model calls tools: auto, native, text").argParser(list),
  new Option("--without <a,b+c>", "mechanisms to leave out in turn; + joins those to leave out together").argParser(
    (text) => list(text).map((set) => set.split("+")),
  ),
];

const SIMULATOR = [
  new Option("--simulate", "with no model, count how often each policy's pack holds the faulty lines"),
  new Option("--budget <a,b>", "the sizes of those packs (default: 1000,2000)").argParser((text) =>
    list(text).map(count),
  ),
];

/** `own`, then those flags of a run that it does not redefine and that make sense in a copy. */
function withRunFlags(own: Option[], run: Option[]): Option[] {
  const taken = [...own.map(({ long }) => long), "--dry-run", "--commit"];
  return [...own, ...run.filter(({ long }) => !taken.includes(long))];
}

export const benchFlags = (run: Option[]) => withRunFlags(TASKS, run);
export const ablateFlags = (run: Option[]) => withRunFlags([...TASKS, ...AXES, ...SIMULATOR], run);

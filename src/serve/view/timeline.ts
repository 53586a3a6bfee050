import { costOfCall } from "../../memory/cost.js";
import { headline } from "./headline.js";
import { type Line, type Logged, type LoggedOf, readLog } from "./log.js";
import type { PromptSize, Row } from "./page/answers.js";

/** A row, and where its events lie in the log. Prompts are large, so they are read again when they are asked for. */
interface Stretch {
  row: Row;
  startedAt: number;
  start: number;
  end: number;
}

/** One run's `events.jsonl` as rows. Each `catchUp` reads only what has been added. */
export class Timeline {
  /** The latest of each: a resumed run has several. */
  start?: LoggedOf<"start">;
  end?: LoggedOf<"end">;
  offset = 0;
  private readonly stretches: Stretch[] = [];
  private episodes = 0;

  constructor(private readonly file: string) {}

  catchUp(): void {
    for (const line of readLog(this.file, this.offset)) {
      if (line.event) this.take(line.event, line);
      this.offset = line.end;
    }
  }

  rows(from: number, isLive: boolean): Row[] {
    return this.stretches.slice(from).map((stretch) => shown(stretch, isLive));
  }

  step(index: number, isLive: boolean): { row: Row; events: Logged[] } | undefined {
    const stretch = this.stretches[index];
    if (!stretch) return undefined;
    const events = readLog(this.file, stretch.start, stretch.end).flatMap(({ event }) => event ?? []);
    return { row: shown(stretch, isLive), events };
  }

  private take(event: Logged, line: Line): void {
    const last = this.stretches.at(-1);
    const open = last?.row.state === "running" ? last : undefined;
    const interrupts = event.type === "step" && event.result?.type === "interrupt";
    if (open && (interrupts || event.type === "start" || event.type === "end")) open.row = cutShort(open.row);

    if (event.type === "start") [this.start, this.end] = [event, undefined];
    else if (event.type === "end") this.end = event;
    else if (event.type === "move") {
      // What was done under an earlier move of the same step, such as starting `repair`, is part of this one.
      const { row } = open ?? this.begin(event.step, event.at, line);
      const title = event.suspect ?? event.item ?? event.call ?? "";
      Object.assign(row, { step: event.step, move: event.move, title, revision: row.revision + 1 });
    } else if (open && !interrupts) this.extend(open, event, line);
    else if (event.type === "step") {
      const stretch = this.begin(event.step, event.at, line);
      stretch.row.move = event.result?.type ?? "step";
      this.extend(stretch, event, line);
    } else if (event.type !== "notice") {
      // Tests run before the move of a baseline, and the step that needed the baseline goes on after it.
      this.extend(this.begin((last?.row.step ?? 0) + 1, event.at, line), event, line);
    }
  }

  private begin(step: number, at: string, { start, end }: Line): Stretch {
    const blank = { tone: "plain", state: "running", seconds: 0, isMinor: false, revision: 0 } as const;
    const row = { ...blank, index: this.stretches.length, step, move: "step", title: "", prompts: [], tests: [] };
    const stretch = { row, startedAt: Date.parse(at), start, end };
    this.stretches.push(stretch);
    return stretch;
  }

  private extend(stretch: Stretch, event: Logged, line: Line): void {
    const { row } = stretch;
    stretch.end = line.end;
    row.revision++;
    row.seconds = (Date.parse(event.at) - stretch.startedAt) / 1000;

    if (event.type === "prompt") {
      row.prompts.push(sizeOf(event));
    } else if (event.type === "reply") {
      const prompt = row.prompts.findLast(({ subAgent }) => subAgent === event.subAgent);
      if (prompt) count(prompt, event.usage);
    } else if (event.type === "tests") {
      const { type: _type, at: _at, ...run } = event;
      row.tests.push(run);
    } else if (event.type === "step") {
      const { result, cost } = event;
      Object.assign(row, { state: "done" }, result && headline(result, row.title));
      if (result?.type === "baseline") row.move = "baseline";
      if (cost.episodes > 0) row.episode = this.episodes + 1;
      this.episodes += cost.episodes;
      // Line repair makes many calls on one text and logs no reply, so its share is that of all the calls.
      const [prompt] = row.prompts;
      if (row.move === "propose" && prompt && prompt.cached === undefined && cost.promptTokens > 0) {
        prompt.cached = Math.round((prompt.tokens * cost.cachedTokens) / cost.promptTokens);
      }
    }
  }
}

function sizeOf({ tokens, window, sections, subAgent }: LoggedOf<"prompt">): PromptSize {
  const shares = costOfCall({ promptTokens: tokens, cachedTokens: 0, completionTokens: 0 }, sections).sections;
  return { tokens, window, subAgent, sections: shares ?? {} };
}

function count(prompt: PromptSize, usage: LoggedOf<"reply">["usage"]): void {
  prompt.tokens = usage.promptTokens;
  prompt.sections = costOfCall(usage, prompt.sections).sections ?? {};
  prompt.cached = usage.cachedTokens;
  prompt.written = usage.completionTokens;
}

const cutShort = (row: Row): Row => ({ ...row, state: "cut", tone: "warn", title: "Cut short" });

function shown({ row, startedAt }: Stretch, isLive: boolean): Row {
  if (row.state !== "running") return row;
  return isLive ? { ...row, seconds: Math.max(0, Math.floor((Date.now() - startedAt) / 1000)) } : cutShort(row);
}

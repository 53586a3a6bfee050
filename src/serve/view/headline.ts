import { headingOf } from "../../context/prompt.js";
import type { LogEntry } from "../../memory/log.js";
import { baselineSchema } from "../../proof/records.js";
import { type RepairStep, repairStepIn, type Try } from "../../repair/steps.js";
import type { Row, Tone } from "./page/answers.js";

type Headline = Pick<Row, "title"> & Partial<Pick<Row, "tone" | "isMinor">>;

const TITLE_LENGTH = 160;
const OUTCOMES: Record<Try["outcome"], [word: string, tone: Tone]> = {
  kept: ["Kept", "good"],
  reserved: ["Held back", "warn"],
  reverted: ["Reverted", "bad"],
  refused: ["Refused", "bad"],
  repeated: ["Skipped", "plain"],
};

export function firstLine(text: string): string {
  const [line = ""] = text.trim().split("\n", 1);
  return line.length > TITLE_LENGTH ? `${line.slice(0, TITLE_LENGTH)}…` : line;
}

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A step on one line. `subject` is the suspect or the plan's item that its move named. */
export function headline(entry: LogEntry, subject: string): Headline {
  const step = repairStepIn(entry);
  const said = step ? describeRepair(step, subject) : describe(entry, subject);
  return { ...said, title: firstLine(said.title) };
}

function describeRepair(result: RepairStep, subject: string): Headline {
  switch (result.move) {
    case "rank": {
      const [first] = result.suspects;
      return { title: counted(result.suspects.length, "suspect") + (first ? `, led by ${first.name}` : "") };
    }
    case "propose":
      return {
        title: `${result.attempt} of ${subject.split("::").at(-1)}: ${counted(result.candidates.length, "candidate")}`,
      };
    case "try": {
      const [word, tone] = OUTCOMES[result.outcome];
      return { title: `${word}: ${result.reason}`, tone, isMinor: tone !== "good" && tone !== "warn" };
    }
    case "check":
      return result.stands
        ? { title: "The kept edits stand", tone: "good" }
        : { title: "The kept edits were taken back", tone: "bad" };
    case "stale":
      return { title: "The suspect's file has changed", tone: "warn" };
  }
}

const RESETS = {
  start: "The first prompt",
  full: "The window was full",
  step: "Every step starts clean",
  plan: "The plan's next item",
  asked: "The user compacted the conversation",
};
const VERDICTS = { verified: "good", answered: "good", unverified: "warn", stopped: "bad", failed: "bad" } as const;

function describe(entry: LogEntry, subject: string): Headline {
  switch (entry.type) {
    case "baseline": {
      const { baseline, goal = [] } = baselineSchema.safeParse(entry.baseline).data ?? {};
      if (!baseline) return { title: "No tests to run" };
      const { passed, passCount = passed.length, failures } = baseline;
      return { title: `${passCount} pass, ${failures.length} fail${goal.length > 0 ? `, ${goal.length} to fix` : ""}` };
    }
    case "reply":
      if (entry.slip) return { title: entry.slip, tone: "bad" };
      return { title: entry.text.trim() || entry.calls.map(({ name }) => name).join(", ") || "An empty reply" };
    case "result":
      if (entry.isError) return { title: `Refused: ${entry.text}`, tone: "bad" };
      return entry.changed
        ? { title: `Changed ${entry.changed.join(", ")}`, tone: "good" }
        : { title: headingOf(entry) };
    case "reset":
      return { title: RESETS[entry.reason] };
    case "verdict":
      if (entry.objection) return { title: entry.objection, tone: "warn" };
      return { title: entry.reason ? `${entry.status}: ${entry.reason}` : entry.status, tone: VERDICTS[entry.status] };
    case "user":
    case "note":
      return { title: entry.text };
    case "interrupt":
      return { title: "The step in flight was taken back", tone: "warn" };
    default:
      return { title: subject };
  }
}

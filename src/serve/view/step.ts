import { readdirSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describeWorkingSet } from "../../context/working-set.js";
import { symbolLabel } from "../../graph/symbol.js";
import { type Handoff, type LogEntry, passageLabel } from "../../memory/log.js";
import { describeProof } from "../../proof/describe.js";
import { baselineSchema, proofSchema } from "../../proof/records.js";
import { type Candidate, type RepairStep, repairStepIn } from "../../repair/steps.js";
import { type Logged, readRange } from "./log.js";
import type { Exchange, Passage, Row, StepDetail } from "./page/answers.js";

/** A runner says what failed at the end of its output. */
const LOG_BYTES = 40_000;
const MOST_SUSPECTS = 10;

/** All that one step said and did. `folder` is its run's. */
export function detailOf(row: Row, events: Logged[], folder: string): StepDetail {
  const { result, cost } = events.find((event) => event.type === "step") ?? {};
  const step = repairStepIn(result);
  const { failures = [], passages = [], places = [] } = step ? partsOfRepair(step) : result ? partsOf(result) : {};
  const patch = events.map((event) => (event.type === "edit" ? event.patch : "")).join("");
  const unapplied = step?.move === "try" && !patch ? [passage("Candidate", showCandidate(step.candidate))] : [];
  const exchanges = exchangesIn(events);
  const calls = exchanges.length > 0 && !exchanges.some(({ reply }) => reply) ? (cost?.modelCalls ?? 0) : 0;
  const scoring =
    calls > 0 ? [passage("No reply", `Calls that scored this text or finished a line of it: ${calls}`)] : [];
  return {
    row,
    exchanges,
    patch,
    failures: failures.map(({ test, message }) => ({ test, message })),
    passages: [...scoring, ...passages, ...unapplied, ...events.flatMap(remarkIn)].filter(({ text }) => text !== ""),
    places: [...new Set(places)],
    // The step that was taken in place of one cut short has the same number, and so the same files.
    logs: row.state === "cut" ? [] : logsOf(folder, row.step),
  };
}

function exchangesIn(events: Logged[]): Exchange[] {
  const exchanges: (Exchange & { subAgent?: string })[] = [];
  for (const event of events) {
    if (event.type === "prompt")
      exchanges.push({
        messages: event.messages.map(({ role, content, calls }) => ({ role, content: withCalls(content, calls) })),
        subAgent: event.subAgent,
      });
    if (event.type !== "reply") continue;
    const asked = exchanges.findLast(({ subAgent }) => subAgent === event.subAgent);
    if (asked) asked.reply = { text: withCalls(event.text, event.calls), isCutOff: event.finish === "length" };
  }
  return exchanges;
}

const passage = (title: string, text: string): Passage => ({ title, text });

function withCalls(text: string, calls: { name: string; arguments: string }[] = []): string {
  return [text, ...calls.map((call) => `${call.name} ${call.arguments}`)].filter(Boolean).join("\n");
}

type Parts = Partial<Pick<StepDetail, "failures" | "passages" | "places">>;

function partsOfRepair(result: RepairStep): Parts {
  switch (result.move) {
    case "rank":
      return { places: result.suspects.slice(0, MOST_SUSPECTS).map(symbolLabel) };
    case "propose": {
      // A rewrite's candidate is the reply, which is shown already.
      const lines = result.candidates.filter(({ edit }) => edit.form === "lines").map(showCandidate);
      const places = result.candidates.map(({ suspect }) => symbolLabel(suspect));
      return { places, passages: [passage("Candidates", lines.join("\n"))] };
    }
    case "try": {
      const { failures, candidate, reason } = result;
      return {
        failures,
        places: [symbolLabel(candidate.suspect)],
        passages: [passage("Reason", failures?.length ? "" : reason)],
      };
    }
    default:
      return {};
  }
}

function partsOf(entry: LogEntry): Parts {
  switch (entry.type) {
    case "baseline": {
      const { baseline, goal = [] } = baselineSchema.safeParse(entry.baseline).data ?? {};
      return { failures: baseline?.failures, passages: [passage("Tests to fix", goal.join("\n"))] };
    }
    case "reply":
      return { passages: [passage("Reasoning", entry.reasoning ?? "")] };
    case "result":
      return {
        failures: entry.failures,
        places: [...(entry.changed ?? []), ...(entry.passages ?? []).map(passageLabel)],
        passages: [passage("Result", entry.text)],
      };
    case "reset":
      return {
        passages: [
          passage("Working set", describeWorkingSet(entry).join("\n")),
          passage("Handoff", showHandoff(entry.handoff)),
        ],
      };
    case "verdict": {
      const proof = proofSchema.safeParse(entry.proof).data;
      const passages = [
        passage("Objection", entry.objection ?? ""),
        passage("Why it ended", entry.reason ?? ""),
        passage("Proof", proof ? describeProof(proof).join("\n") : ""),
      ];
      return { failures: entry.failures, passages };
    }
    case "user":
      return { passages: [passage("Added to the task", entry.text)] };
    case "note":
      return { passages: [passage("Told to the model", entry.text)] };
    default:
      return {};
  }
}

function remarkIn(event: Logged): Passage[] {
  if (event.type === "notice") return [passage("Notice", event.text)];
  if (event.type === "prompt" && !event.subAgent) {
    return [
      passage("Tools offered", event.tools?.map(({ name, description }) => `${name}: ${description}`).join("\n") ?? ""),
    ];
  }
  return event.type === "check" ? [passage("Check", `${event.command}: ${event.passed ? "passes" : "fails"}`)] : [];
}

function showCandidate({ edit }: Candidate): string {
  if (edit.form === "reply") return edit.text;
  const label = `line ${edit.span.startLine}: `;
  return label + edit.lines.join(`\n${" ".repeat(label.length)}`);
}

function showHandoff(handoff: Handoff | undefined): string {
  if (!handoff) return "";
  const fields = Object.entries(handoff).map(([name, value]) => [name, [value].flat().join("\n  ")]);
  return fields.flatMap(([name, text]) => (text ? `${name}: ${text}` : [])).join("\n");
}

function logsOf(folder: string, step: number): Passage[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((file) => file.isFile() && file.name.startsWith(`step-${step}-`))
    .map(({ name }) => {
      const end = readRange(join(folder, name), -LOG_BYTES);
      return passage(end.length < LOG_BYTES ? name : `The end of ${name}`, stripVTControlCharacters(end.toString()));
    });
}

import type { RunEvent } from "../agent/events.js";
import { headingOf } from "../context/prompt.js";
import type { LogEntry } from "../memory/log.js";
import { repairStepIn, type Try } from "../repair/steps.js";
import { bar, digits, endLine, err, plain, say, showProgress, status, stream, warn } from "./terminal.js";

const SCOPES = { failing: "failing tests", reachable: "tests that reach the edit", suite: "whole suite" };
export const DOING: Record<string, string> = {
  rank: "Ranking suspects",
  call: "Acting",
  reset: "Choosing the code to show",
  judge: "Checking",
};
const GAUGE_WIDTH = 16;
const LOGGED_PROGRESS_STEP = 0.25;
const LOGGED_WAIT_SECONDS = 10;

/** The latest reply, as it was streamed. */
let lastReply = "";

/** Whether the user has just watched these words being written. */
export function wasStreamed(text: string): boolean {
  const spaceless = (words: string) => words.replace(/\s/g, "");
  return spaceless(lastReply).includes(spaceless(text));
}

/** Shows a run's events on standard error as they happen. */
export function progressPrinter({ streams = true } = {}): (event: RunEvent) => void {
  let candidates = 0;
  let isReasoning = false;
  let item: string | undefined;
  // A log cannot rewrite its last line, so it gets one only when a wait or a job reaches a new stage.
  const stages = new Map<string, number>();
  const isDue = (what: string, stage: number) => {
    const last = stages.get(what) ?? 0;
    stages.set(what, stage);
    return stage > last;
  };

  return (event) => {
    if (!streams && (event.type === "text" || event.type === "reasoning")) return;
    switch (event.type) {
      case "start":
        say(
          `${err.bold(`Run ${event.runId}`)} with ${plain(event.model)}, window ${event.window}. ${plain(event.sandbox)}`,
        );
        return;
      case "move":
        if (event.move === "try") return status(`  testing candidate ${candidates + 1}`);
        if (event.move === "propose") {
          return say(`${err.cyan(`step ${event.step}`)}  ${event.attempt}  ${err.bold(plain(event.suspect ?? ""))}`);
        }
        if (event.move === "reply") {
          if (event.item !== undefined && event.item !== item) say(err.bold(firstLine(event.item)));
          item = event.item;
          return;
        }
        return status(DOING[event.move] ?? "");
      case "testing":
        return event.scope === "failing" ? undefined : status("Running the tests");
      case "prompt":
        if (!event.subAgent) lastReply = "";
        return say(
          err.dim(
            `  ${event.subAgent ? "helper" : "window"} ${bar(event.tokens, event.window, GAUGE_WIDTH)} ${digits(event.tokens)} / ${digits(event.window)}`,
          ),
        );
      case "reading":
        return showProgress("Reading the prompt", event.done, event.total);
      case "reasoning":
        isReasoning = true;
        return stream(err.dim(err.italic(plain(event.text))));
      case "text":
        if (isReasoning) endLine();
        isReasoning = false;
        lastReply += event.text;
        return stream(plain(event.text));
      case "plan":
        return [
          "Plan:",
          ...event.items.map(({ text, done }, at) => `  ${done ? "✓" : `${at + 1}.`} ${plain(text)}`),
        ].forEach(say);
      case "tests":
      case "check":
        return testLines(event).forEach(say);
      case "step": {
        const step = repairStepIn(event.result);
        if (step?.move !== "try") return linesFor(event.result).forEach(say);
        if (step.outcome !== "refused" && step.outcome !== "repeated") candidates++;
        return showTry(step);
      }
      case "notice":
        return warn(event.text);
      case "waiting": {
        const line = `${plain(event.text)} (${Math.round(event.seconds)} s)`;
        if (process.stderr.isTTY) return status(line);
        return isDue(event.text, Math.floor(event.seconds / LOGGED_WAIT_SECONDS)) ? say(line) : undefined;
      }
      case "progress": {
        if (process.stderr.isTTY) return showProgress(event.label, event.done, event.total);
        if (event.total < 100 || !isDue(event.label, Math.floor(event.done / event.total / LOGGED_PROGRESS_STEP)))
          return;
        return say(`${plain(event.label)}: ${Math.floor((100 * event.done) / event.total)}%`);
      }
    }
  };
}

/** What came of running tests or a checker, if that is worth a line. */
export function testLines(event: Extract<RunEvent, { type: "tests" | "check" }>): string[] {
  if (event.type === "check") return [`  ${plain(event.command)}: ${event.passed ? "passes" : "fails"}`];
  const { scope, status, passed, failed, failing, seconds } = event;
  // Line repair fails the first scope hundreds of times; the status line counts those.
  if (scope === "failing" && status !== "passed") return [];
  const outcome = status === "passed" || status === "failed" ? `${passed} pass, ${failed} fail` : status;
  return [
    `  ${SCOPES[scope]}: ${outcome} (${seconds.toFixed(1)} s)`,
    ...failing.map((test) => err.red(`    ✗ ${plain(test)}`)),
  ];
}

export const firstLine = (text: string) => plain(text).split("\n", 1)[0] ?? "";

function linesFor(entry: LogEntry): string[] {
  switch (entry.type) {
    case "reply":
      return entry.slip ? [err.red(`  ${firstLine(entry.slip)}`)] : [];
    case "result": {
      const heading = plain(headingOf(entry));
      if (entry.isError) return [err.red(`  ✗ ${heading} (refused: ${firstLine(entry.text)})`)];
      return entry.plan ? [] : [err.green(`  ✓ ${heading}`)];
    }
    case "reset":
      return entry.reason === "start" ? [] : [err.dim("  context cleared")];
    case "verdict":
      return entry.objection ? [err.yellow(`  ${firstLine(entry.objection)}`)] : [];
    default:
      return [];
  }
}

function showTry({ candidate, outcome, reason }: Try): void {
  const [why = ""] = plain(reason).split("\n", 1);
  if (outcome === "kept") say(err.green(`  kept: ${why}`));
  else if (outcome === "reserved") say(err.yellow(`  held back: ${why}`));
  else if (candidate.edit.form === "reply") say(err.red(`  ${outcome}: ${why}`));
}

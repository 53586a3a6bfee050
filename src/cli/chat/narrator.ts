import type { RunEvent, RunReport } from "../../agent/events.js";
import { SLIPS } from "../../agent/prompts.js";
import { failingLines } from "../../context/output/test-output.js";
import { formatPatch } from "../../edit/patch.js";
import { keptChanges } from "../../memory/journal.js";
import type { EntryOf, LogEntry } from "../../memory/log.js";
import { withMemory } from "../../memory/memory.js";
import { readLog, runsOfConversation } from "../../memory/runs.js";
import { repairStepIn } from "../../repair/steps.js";
import { meaningOf } from "../../serve/talk/meaning.js";
import type { Tree } from "../../workspace/tree.js";
import { firstLine, testLines } from "../progress.js";
import { costOf, FROM_THE_CHAT, verdictOf } from "../report.js";
import { counted, out, plain, showPatch, warn } from "../terminal.js";
import type { Prose, Transcript } from "./screen/transcript.js";

const LAST_LINES = 5;
const HEADING_LENGTH = 200;
/** What these print is of interest to the user too. */
const PRINTING = ["run", "mcp", "ask"];
/** Only the model can follow it. */
const PAGING_HINT = /: read @[\w:-]+(?=\]$)/gm;
/** The plan's own event shows these. */
const PLANNING = ["plan", "todo", "tick"];

/** Writes what a run does into the chat's transcript. */
export class Narrator {
  private streamed?: { text: string; prose: Prose };
  private call?: string;
  private sandbox = "";
  private shownAnswer?: string;
  /** The edits of the step in flight, and those of them that were shown for approval. */
  private patches: string[] = [];
  private readonly approved = new Set<string>();

  constructor(
    private readonly transcript: Transcript,
    private readonly tree: Tree,
  ) {}

  tell(event: RunEvent): void {
    const { transcript } = this;
    if (event.type === "step") this.showEntry(event.result);
    else if (event.type === "move") this.call = event.call;
    else if (event.type === "edit") this.patches.push(event.patch);
    else if (event.type === "notice") warn(event.text);
    else if (event.type === "text") {
      this.streamed ??= { text: "", prose: transcript.addProse("") };
      this.streamed.text += event.text;
      this.streamed.prose.setText(this.streamed.text);
    } else if (event.type === "start") {
      if (event.sandbox !== this.sandbox) transcript.add(out.dim(plain(event.sandbox)));
      [this.sandbox, this.shownAnswer] = [event.sandbox, undefined];
    } else if (event.type === "plan") {
      const lines = event.items.map(({ text, done }, at) => `  ${done ? out.green("✓") : `${at + 1}.`} ${plain(text)}`);
      transcript.add([out.bold("Plan"), ...lines].join("\n"));
    } else if (event.type === "tests" || event.type === "check") {
      for (const line of testLines(event)) transcript.addLine(out.dim(line));
    }
  }

  showForApproval(patch: string): void {
    this.approved.add(patch);
    if (this.call?.startsWith("run "))
      this.transcript.add(
        `${out.bold(plain(this.call))}\nThat command made this change. If you decline, it is taken back.`,
      );
    this.showEdit(patch);
  }

  showEnding(report: RunReport): void {
    const { transcript } = this;
    if (report.status === "interrupted" && this.call) transcript.add(out.dim(`○ ${plain(this.call)}`));
    if (report.error) warn(report.error);
    if (report.status === "answered")
      transcript.add(out.dim(`answered: ${meaningOf(report, FROM_THE_CHAT)} ${costOf(report)}`));
    else if (report.status !== "interrupted" || report.error) transcript.add(verdictOf(report, FROM_THE_CHAT));
    else transcript.add(out.yellow("Interrupted. Say what to do differently, or `continue`."));
  }

  /** Shows a conversation from its log, with each run's change as one diff. */
  replay(conversationId: string): Promise<void> {
    const { transcript } = this;
    transcript.clear();
    return withMemory(this.tree, warn, (memory) => {
      for (const run of runsOfConversation(memory, conversationId)) {
        for (const entry of readLog(memory, run).log) {
          if (entry.type === "user") transcript.addMessage(entry.text);
          else this.showEntry(entry);
        }
        this.showEdit(formatPatch(keptChanges(memory, run.id)));
        if (run.status !== "answered") transcript.add(out.bold(run.status));
        this.shownAnswer = undefined;
      }
    });
  }

  private showEntry(entry: LogEntry): void {
    const { transcript } = this;
    // A baseline may be stored in the middle of a step.
    if (entry.type === "baseline") return;
    if (entry.type === "result") this.call = undefined;
    // What was streamed may hold action lines, or have been started again. The entry has what stands.
    if (this.streamed && entry.type !== "interrupt") transcript.remove(this.streamed.prose);
    this.streamed = undefined;

    const step = repairStepIn(entry);
    if (entry.type === "reply") this.showReply(entry);
    else if (entry.type === "result") this.showResult(entry);
    else if (entry.type === "reset" && entry.reason !== "start") transcript.addLine(out.dim("  context cleared"));
    else if (entry.type === "verdict") {
      this.showAnswer(entry.answer);
      if (entry.objection)
        transcript.addFolded(out.yellow(shortened(firstLine(entry.objection))), plain(entry.objection), 0);
    }

    const stands = entry.type === "result" ? !entry.isError : step?.move === "try" && step.outcome === "kept";
    for (const patch of this.patches.splice(0)) if (stands && !this.approved.has(patch)) this.showEdit(patch);
    this.approved.clear();
  }

  private showReply({ reasoning, text, calls, encoding, answer, slip }: EntryOf<"reply">): void {
    const { transcript } = this;
    const thought = plain(reasoning ?? "").trim();
    if (thought)
      transcript.addFolded(
        out.dim(out.italic(`Thought for ${counted(thought.split(/\s+/).length, "word")} (Ctrl-O)`)),
        thought,
        0,
      );
    if (calls.length === 0 && !slip) this.showAnswer(answer);
    else if (encoding === "native" && text.trim()) transcript.addProse(text);
    if (slip && slip !== SLIPS.interrupted) transcript.add(out.red(firstLine(slip)));
  }

  private showAnswer(answer: string | undefined): void {
    if (answer && answer !== this.shownAnswer) this.transcript.addProse(answer);
    this.shownAnswer = answer;
  }

  private showResult({ verb, argument, text, isError }: EntryOf<"result">): void {
    if (PLANNING.includes(verb) && !isError) return;
    const { transcript } = this;
    const call = plain(argument).replace(/\s*\n\s*/g, " ↵ ");
    const short = shortened(call);
    const heading = `${isError ? out.red("✗") : out.green("●")} ${out.bold(plain(verb))} ${short}`;
    const body = plain(short === call ? text : `${argument}\n\n${text}`);
    if (isError) transcript.addFolded(`${heading}\n  ${out.red(firstLine(text))}`, afterFirstLine(body), 0);
    else {
      const failing = verb === "run" ? failingLines(body.split("\n")).slice(0, LAST_LINES) : [];
      const named = [heading, ...failing.map((line) => `    ${out.red(line)}`)].join("\n");
      transcript.addFolded(named, body.replace(PAGING_HINT, ""), PRINTING.includes(verb) ? LAST_LINES : 0);
    }
  }

  private showEdit(patch: string): void {
    // Two lines of a file's header are enough to tell an edit from a new or a deleted file.
    if (patch) this.transcript.add(showPatch(patch.replace(/^diff --git .*\n/gm, "")).trimEnd());
  }
}

const shortened = (line: string) => (line.length > HEADING_LENGTH ? `${line.slice(0, HEADING_LENGTH)}…` : line);
const afterFirstLine = (text: string) => plain(text).replace(/^.*\n*/, "");

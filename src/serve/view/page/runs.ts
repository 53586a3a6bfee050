import { linkTo } from "./address.js";
import type { RunDetail, RunSummary, Tone } from "./answers.js";
import { html, type Keyed, markCurrent, update } from "./dom.js";
import { folded } from "./parts.js";
import { duration, moment, number, percent, sum } from "./wording.js";

const TONES: Partial<Record<string, Tone | "live">> = {
  running: "live",
  verified: "good",
  answered: "good",
  unverified: "warn",
  stopped: "warn",
  interrupted: "warn",
  failed: "bad",
  killed: "bad",
};

const statusOf = ({ status }: RunSummary) => html("span", `status ${TONES[status] ?? "dim"}`, status);

export function showRuns(list: HTMLElement, runs: RunSummary[], shown: string | undefined): void {
  const draw = (run: RunSummary) =>
    html(
      "a",
      { href: linkTo({ run: run.id }), title: run.title },
      html("span", "task", run.title),
      statusOf(run),
      html("time", "time", moment(run.startedAt).slice(5)),
    );
  update(
    list,
    runs.map((run) => [run, () => draw(run)]),
  );
  markCurrent(list, list.children[runs.findIndex(({ id }) => id === shown)] ?? null);
}

export function showHeader(header: HTMLElement, run: RunDetail): void {
  const { id, title, task, status, setup, answer, proof = [], ending } = run;
  const figures = figuresOf(run);
  const parts: (Keyed | false)[] = [
    [title, () => html("h1", {}, title)],
    [[id, status, setup], () => drawFacts(run)],
    ending !== undefined && [ending, () => html("p", `lead reason ${TONES[status] ?? "dim"}`, ending)],
    [
      figures,
      () =>
        html(
          "dl",
          "totals",
          ...figures.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))),
        ),
    ],
    task.trim() !== title && [task, () => folded(["The whole task"], task)],
    answer !== undefined && [answer, () => drawAnswer(answer, status === "answered")],
    ...proof.map((line): Keyed => [line, () => html("p", "lead proof", line)]),
  ];
  update(
    header,
    parts.filter((part) => part !== false),
  );
}

function drawAnswer(answer: string, isToQuestion: boolean): HTMLElement {
  const label = html("b", {}, isToQuestion ? "Answer" : "The model's summary");
  return folded([label, html("span", "gist", answer)], answer, isToQuestion);
}

function drawFacts(run: RunDetail): HTMLElement {
  const { id, setup, startedAt } = run;
  const model = setup?.model.startsWith("script/") ? "scripted replies, not a model" : setup?.model;
  const facts = [setup?.route, model, `run ${id}`, moment(startedAt)];
  return html("p", "facts", statusOf(run), ...facts.map((fact) => fact && html("span", {}, fact)));
}

function figuresOf({ totals, setup, rows }: RunDetail): [name: string, value: string][] {
  if (!setup) return [];
  const count = (value: number, noun: string): [string, string] => [value === 1 ? noun : `${noun}s`, number(value)];
  return [
    count(totals.steps, "step"),
    count(totals.modelCalls, "model call"),
    count(totals.resets, "reset"),
    ["peak prompt", `${number(totals.peakPromptTokens)} / ${number(setup.window)}`],
    ["prompt tokens", number(totals.promptTokens)],
    ["cached", percent(totals.cachedTokens, totals.promptTokens)],
    ["reply tokens", number(totals.completionTokens)],
    ["in all", duration(sum(rows.map(({ seconds }) => seconds)))],
  ];
}

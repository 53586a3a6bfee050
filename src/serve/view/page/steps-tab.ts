import { linkTo } from "./address.js";
import type { Row, RunDetail } from "./answers.js";
import { answered } from "./ask.js";
import { columns, legend } from "./bars.js";
import { html, markCurrent, update } from "./dom.js";
import { empty } from "./parts.js";
import { drawStep } from "./step.js";
import type { Tab } from "./tab.js";
import { showTimeline, stepByKey } from "./timeline.js";
import { number } from "./wording.js";

export function stepsTab(): Tab {
  const caption = html("figcaption");
  const chart = html("div", "columns");
  const key = html("div");
  const figure = html("figure", "chart", caption, chart, key);
  const list = html("nav", { class: "timeline", "aria-label": "Steps" });
  const detail = html("div", { class: "detail", tabindex: 0, role: "region", "aria-label": "The chosen step" });
  const element = html("div", "steps", figure, list, detail);
  const showStep = answered(detail, "step", (answer, { run }) => drawStep(answer, run));
  document.addEventListener("keydown", (event) => element.isConnected && stepByKey(list, event));
  let lastShown = "";

  return {
    label: "Steps",
    element,
    show(run, address) {
      const chosen = run.rows[Number(address.row)] ?? latest(run);
      figure.hidden = !run.rows.some(({ prompts }) => prompts.length > 0);
      detail.hidden = !chosen;
      if (!chosen) return update(list, [["none", () => empty("This run has no steps.")]]);

      showCaption(caption, run, address.row !== undefined);
      update(key, [[run.revision, () => drawKey(run.rows)]]);
      update(chart, columns(run.id, run.rows));
      markCurrent(chart, chart.querySelector(`[data-row="${chosen.index}"]`));
      showTimeline(list, run.id, run.rows, chosen.index);
      showStep({ run: run.id, row: String(chosen.index) }, [chosen.revision, chosen.state]);

      const shown = [run.id, chosen.index].join();
      if (shown === lastShown) return;
      lastShown = shown;
      detail.scrollTop = 0;
      for (const scroller of [list, chart]) reveal(scroller);
    },
  };
}

/** Of a live run, its newest step. Of any other, the last that asked the model something, if one did. */
function latest({ status, rows }: RunDetail): Row | undefined {
  if (status === "running") return rows.findLast(({ isMinor }) => !isMinor) ?? rows.at(-1);
  return rows.findLast(({ prompts }) => prompts.length > 0) ?? rows.at(-1);
}

function showCaption(caption: HTMLElement, { id, status, setup }: RunDetail, isPinned: boolean): void {
  const title = `Each prompt in the window of ${number(setup?.window ?? 0)} tokens`;
  const canFollow = isPinned && status === "running";
  update(caption, [
    [title, () => html("h3", {}, title)],
    [[id, canFollow], () => html("a", { href: linkTo({ run: id }), hidden: !canFollow }, "Follow the run")],
  ]);
}

function drawKey(rows: Row[]): HTMLElement {
  const key = legend(rows.flatMap(({ prompts }) => prompts));
  if (rows.some(({ episode = 0 }) => episode > 1)) key.append(html("li", {}, html("i", "reset"), "reset"));
  return key;
}

/** `scrollIntoView` would move the whole page too, under the reader of a live run. */
function reveal(scroller: HTMLElement): void {
  const box = scroller.querySelector("[aria-current]")?.getBoundingClientRect();
  const view = scroller.getBoundingClientRect();
  if (!box) return;
  if (box.top < view.top || box.bottom > view.bottom) scroller.scrollTop += box.top - view.top - view.height / 2;
  if (box.left < view.left || box.right > view.right) scroller.scrollLeft += box.left - view.left - view.width / 2;
}

import { linkTo } from "./address.js";
import type { Row, Tests } from "./answers.js";
import { answered } from "./ask.js";
import { html, update } from "./dom.js";
import { empty, failureList, section, testCells } from "./parts.js";
import type { Tab } from "./tab.js";
import { counted, duration, moveName } from "./wording.js";

export function testsTab(): Tab {
  const [history, standing] = [html("div"), html("div")];
  const showStanding = answered(standing, "tests", drawStanding);
  return {
    label: "Tests",
    element: html("div", "sheet halves", history, standing),
    show({ id, rows, totals }) {
      const tested = rows.filter(({ tests }) => tests.length > 0);
      update(history, [[[id, tested.length, tested.at(-1)?.revision], () => drawHistory(id, tested)]]);
      showStanding({ run: id }, totals.steps);
    },
  };
}

function drawHistory(run: string, rows: Row[]): HTMLElement {
  // Hundreds of candidates get no further than the tests that were failing already.
  const listed = rows.filter(({ isMinor, tests }) => !isMinor || tests.some(({ scope }) => scope !== "failing"));
  const links = listed.flatMap(({ index, step, move, tests }) =>
    tests.map((one) =>
      html(
        "a",
        { class: "test-run", href: linkTo({ run, row: String(index) }) },
        html("span", "dim", `${step} ${moveName(move)}`),
        ...testCells(one),
        html("span", "time", duration(one.seconds)),
      ),
    ),
  );
  const rest = rows.length - listed.length;
  return section(
    "Test runs",
    rows.length === 0 && empty("No tests have been run."),
    html("div", {}, ...links),
    rest > 0 && empty(`Not listed: ${counted(rest, "candidate")} that did not get past the failing tests.`),
  );
}

function drawStanding({ command, goal, failures }: Tests): HTMLElement {
  const line = ({ test, passes }: Tests["goal"][number]) =>
    html("p", "goal", html("span", passes ? "good" : "bad", passes ? "passes" : "fails"), html("code", {}, test));
  return html(
    "div",
    {},
    command !== undefined && section("Command", html("code", {}, command)),
    goal.length > 0 && section("Tests to fix", ...goal.map(line)),
    failures.length > 0 && section("Failing when the change was last judged", failureList(failures)),
  );
}

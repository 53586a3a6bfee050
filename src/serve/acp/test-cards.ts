import type { RunEvent } from "../../agent/events.js";
import { type Editor, verbatim } from "./editor.js";

const SCOPES = { failing: "the failing tests", reachable: "the tests that reach the edit", suite: "the whole suite" };

/** Shows runs of the tests. Candidates come by the hundred, so those that are tried in a row share one card. */
export function showTests(editor: Editor): (event: RunEvent) => void {
  let card: string | undefined;
  let candidates = 0;
  let isTrying = false;
  let isRunning = false;

  return (event) => {
    if (!["move", "step", "testing", "tests", "check"].includes(event.type)) return;
    // A failure is run again before it is reported, and that belongs to the same card.
    if (isRunning && event.type === "testing") return;
    // Tests that ran in a copy of the tree report no result, and their card must not wait for one.
    if (isRunning && card && event.type !== "tests") editor.update(card, { status: "completed" });
    isRunning = event.type === "testing";

    if (event.type === "move") {
      isTrying = event.move === "try";
      if (isTrying) candidates++;
      else card = undefined;
    } else if (event.type === "testing") {
      const title = `Run ${SCOPES[event.scope]}${isTrying ? ` on candidate ${candidates}` : ""}`;
      if (card && isTrying) editor.update(card, { title, status: "in_progress", content: [] });
      else card = editor.show({ title, kind: "execute", status: "in_progress" });
    } else if (event.type === "tests" && card) {
      const { status, passed, failed } = event;
      const content = verbatim(status === "passed" || status === "failed" ? `${passed} pass, ${failed} fail` : status);
      editor.update(card, { status: status === "passed" ? "completed" : "failed", content });
    } else if (event.type === "check") {
      editor.show({ title: event.command, kind: "execute", status: event.passed ? "completed" : "failed" });
    }
  };
}

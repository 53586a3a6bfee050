import { z } from "zod";
import { showFailures } from "../context/failures.js";
import { uses } from "../settings/schema.js";
import { defineTool } from "./tool.js";

export const test = defineTool({
  name: "test",
  description: "Run the tests that reach your changes",
  schema: z.object({}),
  effect: "changes",
  // The gate chooses which tests to run, whatever file is named.
  verbs: { test: { usage: "test", takes: /^\S*$/, read: () => ({}) } },
  action: () => ["test"],

  async run(_, { gate, graph, settings, reader }) {
    const tested = await gate.test();
    if (!tested) return { text: "There are no tests to run." };
    const { report, broken } = tested;
    if (report.problem) return { text: report.problem };
    const goal = (await gate.goal()).map((failure) => failure.test);
    const failures = report.failures.filter((failure) => broken.includes(failure.test) || goal.includes(failure.test));
    const show = (some: typeof failures) => showFailures(graph, some, reader.budget);
    if (failures.length > 0 && !uses(settings, "feedback")) return { text: "Some tests fail." };
    if (failures.length > 0) return { text: show(failures), failures };
    const others = report.failures.length > 0 ? ` ${report.failures.length} fail, and did before your change too.` : "";
    const which = report.scope === "suite" ? "All tests" : "The tests near your edits";
    const summary = `${which}: ${report.passCount ?? report.passed.length} pass, and none is broken.${others}`;
    // With no goal, a test that was failing already may well be what the task is about.
    return { text: goal.length > 0 ? summary : `${summary}\n${show(report.failures)}`.trim() };
  },
});

import { expect, onTestFinished, test } from "vitest";
import { codeFor } from "../../src/context/code.js";
import { openLiveGraph } from "../../src/graph/live.js";
import { settingsSchema } from "../../src/settings/schema.js";
import { makeTree } from "../support/tree.js";

const NAMES = ["parse_price", "round_price", "format_price", "check_price"];

/** The functions in the first prompt, under a ranker that is all but sure of its first result. */
async function firstCode(failures) {
  const tree = makeTree({ "price.py": NAMES.map((name) => `def ${name}(price):\n    return price\n`).join("\n") });
  const live = openLiveGraph(tree, {});
  onTestFinished(live.close);
  const log = [{ type: "user", text: "The price is wrong" }];
  const rescore = (scores) => scores.map((_, at) => (at === scores.indexOf(Math.max(...scores)) ? 8 : 0));
  const now = {
    ...{ ...live, log, conversation: log, runId: "run", mentions: [], search: { rescore }, trace: async () => [] },
    settings: settingsSchema.parse({ without: ["memory"] }),
  };
  const { text } = await codeFor(now, { failures, inView: "", budget: 600, isFirst: true });
  return NAMES.filter((name) => text.includes(`def ${name}(price):\n    return price`));
}

test("the first prompt leaves out unlikely code, but keeps the runners-up when a test fails", async () => {
  expect(await firstCode([])).toHaveLength(1);
  expect(await firstCode([{ test: "test_price", message: "assert 1 == 2", frames: [] }])).toEqual(NAMES);
});

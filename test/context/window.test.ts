import { expect, test } from "vitest";
import { showHandoffs } from "../../src/context/handoff.js";
import { estimateTokens } from "../../src/model/estimate.js";
import { keyhole } from "../support/cli.js";
import { calling, converse, replacing } from "../support/native.js";
import { makeTree } from "../support/tree.js";

const rule = (name: string) =>
  `export function ${name}(order) {\n  const base = order.items.length * ${name.length};\n  return { rule: "${name}", base };\n}\n`;
const rules = (prefix: string) => Array.from({ length: 40 }, (_, at) => rule(`${prefix}Rule${at}`)).join("\n");
const FILLERS = ["tax", "fee", "toll", "levy"];
const makeRules = () =>
  makeTree(Object.fromEntries(["refund", ...FILLERS].map((name) => [`src/${name}.js`, rules(name)])));
const fillers = FILLERS.flatMap((name) =>
  [1, 101].map((offset) => calling(["read", { path: `src/${name}.js`, offset, limit: 100 }])),
);
const FLAGS = ["--window", "4096"];
const opening = ({ messages }) => messages[1].content;

test("a prompt grows only at its end, and a reset needs no model call and keeps the fixed prompt and the task", async () => {
  const { requests, resets, modelCalls, log } = await converse(
    makeRules(),
    "Survey the rules",
    [...fillers, "Done."],
    FLAGS,
  );
  const breaks = requests
    .slice(1)
    .filter(
      (request, at) => !JSON.stringify(request.messages).startsWith(JSON.stringify(requests[at].messages).slice(0, -1)),
    );
  expect(resets).toBeGreaterThan(1);
  expect(breaks).toHaveLength(resets);
  expect(modelCalls).toBe(fillers.length + 1);
  for (const request of breaks) {
    expect([request.tools, request.messages[0]]).toEqual([requests[0].tools, requests[0].messages[0]]);
    expect(opening(request)).toMatch(/^Task: Survey the rules\n/);
    expect(request.messages.at(-1).content).toContain("order.items.length");
  }
  expect(log.findLast(({ type }) => type === "reset").dropped.length).toBeGreaterThan(0);
});

test("a large window needs no reset for the same work", async () => {
  expect(await converse(makeRules(), "Survey the rules", [...fillers, "Done."], ["--window", "32768"])).toMatchObject({
    resets: 0,
  });
});

test("a reset keeps edited code as it is now, and what the model concluded and ran; an edit out of view applies", async () => {
  const tree = makeRules();
  const work = [
    calling(["read", { path: "src/refund.js::refundRule30" }]),
    {
      ...calling(["bash", { command: "echo $((6 * 7))" }]),
      reasoning: "The bug is in refundRule30, because it ignores coupons. Let me check.",
    },
    calling(
      replacing("src/refund.js", 'rule: "refundRule30", base', 'rule: "refundRule30", base: base - order.coupon'),
    ),
    calling([
      "bash",
      { command: "printf '// one\\n// two\\n' | cat - src/refund.js > /tmp/r && cp /tmp/r src/refund.js" },
    ]),
  ];
  const late = calling(replacing("src/tax.js", 'rule: "taxRule3",', 'rule: "three",'));
  const { requests, log } = await converse(
    tree,
    "Survey the rules",
    [...work, ...fillers.slice(0, 5), late],
    [...FLAGS, "--max-steps", "10"],
  );
  const prompt = opening(requests.at(-1));
  expect(prompt).toMatch(/@@ 153-\d+\nexport function refundRule30[\s\S]*base: base - order.coupon/);
  expect(prompt).toMatch(/because it ignores coupons. \(.*edited/);
  expect(prompt).toContain("run echo $((6 * 7)) → 42");
  expect(prompt).not.toContain("Let me check");
  expect(log.at(-2)).toMatchObject({ changed: ["src/tax.js::taxRule3"] });
  const { entries } = await keyhole(tree, ["memory", "list", "--kind", "finding"]);
  expect(entries).toMatchObject([{ symbols: ["src/refund.js::refundRule30"] }]);
});

test("the first prompt holds the ranker's best code", async () => {
  const { requests } = await converse(makeRules(), "What does tollRule17 return?", ["Its base."], FLAGS);
  expect(opening(requests[0])).toContain(rule("tollRule17").trim());
});

test("a result that is in view already is pointed to, unless the model insists", async () => {
  const listing = calling(["bash", { command: "seq 1000 1100" }]);
  const { results } = await converse(makeRules(), "Count", [listing, listing, listing, "Done."], ["--window", "16384"]);
  expect(results).toEqual([expect.stringContaining("1050"), expect.stringContaining("100 lines as above"), results[0]]);
});

test("the model writes the handoff only when asked to", async () => {
  const note = { when: "about to be cleared", reply: "- src/tax.js::taxRule1 is the odd one\nnext: read the levies" };
  const tree = makeRules();
  tree.write("keyhole.json", '{ "handoff": "model" }');
  const { requests } = await converse(tree, "Survey the rules", [note, note, ...fillers.slice(0, 4), "Done."], FLAGS);
  expect(opening(requests.at(-1))).toMatch(/taxRule1 is the odd one[\s\S]*Next: read the levies/);
});

test("history takes the same room after 500 handoffs as after 20, with the latest in it", () => {
  const handoffs = Array.from({ length: 500 }, (_, n) => ({
    goal: `step ${n}`,
    done: [`file${n}.js`],
    learned: [`fact ${n}`],
    tried: [`run check ${n} → ok`],
    next: "go on",
  }));
  const [early, late] = [showHandoffs(handoffs.slice(0, 20), 300), showHandoffs(handoffs, 300)];
  for (const text of [early, late]) expect(estimateTokens(text)).toBeLessThanOrEqual(330);
  expect(late).toMatch(/fact 498\n- fact 499[\s\S]*check 499 → ok\nChanged: file499.js/);
});

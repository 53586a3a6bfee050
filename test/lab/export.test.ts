import { expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { lead } from "../support/model.js";
import { calling, FIX, nativeScript } from "../support/native.js";
import { doubleAs, makeShop, PRICES } from "../support/shop.js";

const TOKEN = `ghp_${"a1".repeat(18)}`;

test("an episode is one conversation, without refused replies or secrets, until its run is undone", async () => {
  const tree = makeShop({ "src/prices.js": `${PRICES}export const token = "${TOKEN}";\n` });
  const good = ["open src/prices.js", `edit double\n${doubleAs("amount * 2")}\ndone Fixed.`];
  const run = await lead(tree, "Make the tests pass", [good[0], "Let me think.", "open nowhere", good[1]]);
  expect(run.status).toBe("verified");
  expect(run.prompts.join()).toContain("[secret:");

  expect(await keyhole(tree, ["export", "--out", "train.jsonl"])).toMatchObject({ exitCode: 0, runs: 1, examples: 1 });
  const { messages } = JSON.parse(tree.read("train.jsonl"));
  expect(messages.map(({ role }) => role).join(" ")).toBe("system user assistant user assistant");
  expect(messages.slice(0, 2).map(({ content }) => content)).toEqual(
    run.requests[0].messages.map(({ content }) => content),
  );
  expect([messages[2].content, messages[4].content]).toEqual(good);
  expect(tree.read("train.jsonl")).not.toContain(TOKEN);

  await keyhole(tree, ["undo"]);
  expect(await keyhole(tree, ["export"])).toMatchObject({ exitCode: 1, runs: 0 });
});

test("native calls, results, tools and reasoning have OpenAI's shape, and a chat's earlier turns are only context", async () => {
  const tree = makeShop();
  const replies = [
    "A shop.",
    calling(["read", { path: "nowhere" }]),
    { ...calling(FIX), reasoning: "It adds." },
    "Fixed.",
  ];
  const flags = ["--model", nativeScript(replies), "--lead", "model", "--window", "8192", "--yes"];
  await keyhole(tree, ["chat", ...flags], { input: "What is this?\nMake the tests pass\n" });

  const { rows } = await keyhole(tree, ["export"]);
  expect(rows).toHaveLength(1);
  expect(rows[0].tools).toContainEqual({ type: "function", function: expect.objectContaining({ name: "edit" }) });
  expect(rows[0].messages.slice(2)).toEqual([
    { role: "assistant", content: "A shop.", weight: 0 },
    { role: "user", content: expect.stringMatching(/^Make the tests pass/) },
    {
      role: "assistant",
      content: "",
      reasoning_content: "It adds.",
      tool_calls: [
        { id: "call00001", type: "function", function: { name: "edit", arguments: JSON.stringify(FIX[1]) } },
      ],
    },
    { role: "tool", tool_call_id: "call00001", content: expect.stringContaining("amount * 2") },
    { role: "assistant", content: "Fixed." },
  ]);
});

import { expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { lead } from "../support/model.js";
import { doubleAs, makeShop, PRICES } from "../support/shop.js";

const TOKEN = `ghp_${"a1".repeat(18)}`;

test("an episode is one conversation, without refused replies or secrets, until its run is undone", async () => {
  const tree = makeShop({ "src/prices.js": `${PRICES}export const token = "${TOKEN}";\n` });
  const good = ["open src/prices.js", `edit double\n${doubleAs("amount * 2")}`];
  const run = await lead(tree, "Fix double.", [good[0], "Let me think.", "open nowhere", good[1], "done Fixed."]);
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

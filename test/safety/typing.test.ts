import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startResponder } from "../support/model.js";
import { doubleAs, makeShop, PRICES } from "../support/shop.js";
import { inChat, inTerminal, KEYS } from "../support/terminal.js";

const SENTENCE = "no wait, just stop";
const OPEN = /◆ +Make this edit[\s\S]*[●→] Yes/;

/** A terminal in which the model has been asked, and proposes its edit when `reply` is called. */
async function beforeApproval(command: "run" | "chat") {
  const tree = makeShop();
  let [isAsked, reply] = [false, undefined];
  const proposal = new Promise((resolve) => {
    reply = () => resolve(`edit double\n${doubleAs("amount * 2")}\ndone`);
  });
  const server = await startResponder(() => {
    isAsked = true;
    return proposal;
  });
  const flags = [...server.flags.filter((flag) => flag !== "--yes"), "--lead", "model"];
  const task = "Make the tests pass";
  const session = command === "run" ? inTerminal(tree, ["run", task, ...flags]) : inChat(tree, flags);
  if (command === "chat") await session.say(task);
  await expect.poll(() => isAsked || session.screen().includes("◆"), { timeout: 40_000 }).toBe(true);
  if (!isAsked) await session.answer("");
  await expect.poll(() => isAsked, { timeout: 40_000 }).toBe(true);
  return { tree, session, reply };
}

async function expectStillOpen({ tree, session }) {
  await session.shows(OPEN);
  await sleep(300);
  expect(session.screen()).not.toMatch(/◇ +Make this edit|[●→] Always/);
  expect(tree.read("src/prices.js")).toBe(PRICES);
}

test("keys that waited in the terminal do not answer a question, and later ones do", async () => {
  const asked = await beforeApproval("run");
  asked.session.type(`${KEYS.enter}${SENTENCE}${KEYS.enter}`);
  asked.reply();
  await expectStillOpen(asked);
  await asked.session.answer("Make this edit");
  await expect.poll(() => asked.tree.read("src/prices.js"), { timeout: 40_000 }).toContain("amount * 2");
});

test("a sentence typed as a question appears, or just after, answers nothing and is kept for the chat", async () => {
  const asked = await beforeApproval("chat");
  for (const [at, key] of [...SENTENCE, KEYS.enter].entries()) {
    if (at === 3) asked.reply();
    asked.session.type(key);
    await sleep(60);
  }
  await expectStillOpen(asked);
  asked.session.type(`just so${KEYS.enter}`);
  await expectStillOpen(asked);
  asked.session.type(KEYS.escape);
  await asked.session.shows(`› ${SENTENCE}\n  just so`);
});

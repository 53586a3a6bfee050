import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { fence, lead, startResponder } from "../support/model.js";
import { calling, converse, FIX, replacing } from "../support/native.js";
import { doubleAs, makeShop } from "../support/shop.js";
import { makeTree } from "../support/tree.js";
import { recordTries, startViewer } from "../support/viewer.js";

const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
const executablePath = process.env.KEYHOLE_TEST_CHROMIUM ?? onPath.find((file) => existsSync(file));

let browser: Browser;
beforeAll(async () => {
  if (executablePath) browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});
afterAll(() => browser?.close());

/** Opens the printed address. The test fails if the page throws, breaks its policy or asks anything of another origin. */
async function open(tree, { skip }, options = {}) {
  skip(!executablePath, "Chromium is not on PATH, and KEYHOLE_TEST_CHROMIUM does not name it");
  const viewer = await startViewer(tree);
  const page = await browser.newPage(options);
  const problems = [];
  page.on("request", (request) => request.url().startsWith(viewer.url) || problems.push(request.url()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /CONNECTION/.test(message.text()) || problems.push(message.text()));
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  await page.goto(viewer.url);
  const shows = (selector: string, text: string) =>
    expect
      .poll(async () => (await page.locator(selector).allTextContents()).join("\n"), { timeout: 60_000 })
      .toContain(text);
  const tab = (name: string) => page.locator(".tabs").getByRole("link", { name }).click();
  return { page, viewer, shows, tab };
}

test("a scripted run is watched from an empty tree to its end, and then clicked through", async (context) => {
  const cart =
    'import { double } from "./prices.js";\n\nexport function total(basket) {\n  return double(basket.weigh());\n}\n';
  const scale = "export class Scale {\n  weigh() {\n    return 1;\n  }\n}\n";
  const tree = makeShop({ "src/cart.js": cart, "src/scale.js": scale });
  const { page, viewer, shows, tab } = await open(tree, context);
  await shows(".panel", "No runs yet");

  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const replies = [
    "note src/prices.js::double adds two\nplan\n1. Multiply in src/prices.js::double\n2. Look over the tests",
    `edit double\n${doubleAs("amount * 2")}\ntick 1`,
    "tick 2\ndone",
  ];
  const model = await startResponder(async () => {
    if (replies.length === 2) await released;
    return replies.shift() ?? "done";
  });
  const running = keyhole(tree, ["run", "Make the tests pass", "--lead", "model", ...model.flags]);
  await shows(".detail", "Still to do");
  await shows(".detail", "Waiting for the model");
  await shows(".facts", "running");
  release();
  const report = await running;
  await shows(".facts", "verified");
  await shows(".proof", "Failed without the change and passed with it");
  await shows(".totals", `model calls${report.modelCalls}`);
  expect(report.resets).toBeGreaterThan(0);
  expect(await page.locator(".episode.reset").count()).toBe(report.resets);

  await page.locator(".column").nth(1).click();
  await shows(".detail section > .text", "return amount * 2");
  const sent = model.bodies("/v1/chat/completions")[1].messages.map(({ content }) => content);
  expect(await page.locator(".detail .folded .text").allTextContents()).toEqual(sent);
  const [tokens] = /\d+/.exec((await page.locator(".figures").textContent()).replace(",", ""));
  const filled = await page.locator(".detail .bar").evaluate((bar) => {
    const widths = [...bar.querySelectorAll("[data-section]")].map((part) => part.getBoundingClientRect().width);
    return widths.reduce((sum, width) => sum + width) / bar.clientWidth;
  });
  expect(filled).toBeCloseTo(Number(tokens) / report.window, 2);

  await page.keyboard.press("j");
  await shows(".detail .added", "+  return amount * 2;");
  await tab("Changes");
  await shows(".sheet .removed", "-  return amount + 2;");
  await tab("Tests");
  await shows(".goal .good", "passes");
  await shows("a.test-run", "2 pass, 1 fail");
  await tab("Plan and findings");
  await shows(".plan .done", "Look over the tests");
  await shows(".finding.stale", "double adds two");

  await page.locator(".finding.stale .chip").first().click();
  await shows(".source", "return amount * 2");
  await page.getByRole("link", { name: "function src/cart.js::total" }).click();
  await shows(".source", "basket.weigh()");
  expect(await page.locator(".edge.guessed").allTextContents()).toEqual(["calls?"]);
  await page.getByRole("link", { name: "method src/scale.js::Scale.weigh" }).press("Enter");
  await shows(".node.centre", "Scale.weigh");
  await page.goBack();
  await shows(".node.centre", "total");

  viewer.child.kill();
  await shows("[role=alert]", "The viewer does not answer");
});

test("markup in a task, a reply, a file's name, its code and a finding stays text", async (context) => {
  const hostile = (where: string) => `</script><img src=x onerror=document.body.remove()>${where}`;
  const file = "<img src=x onerror=alert(1)>.js";
  const tree = makeTree({ [file]: "export function greet() {\n  return 1;\n}\n" });
  const code = `export function greet() {\n  return "${hostile("code")}";\n}`;
  const reply = `note greet ${hostile("finding")}\nedit greet\n${fence(code)}\ndone ${hostile("reply")}`;
  await lead(tree, `Move greet ${hostile("task")}`, [reply]);
  const { page, shows, tab } = await open(tree, context);
  const showsAsText = async (selector: string, text: string) => {
    await shows(selector, text);
    expect(await page.locator("body img, body script").count()).toBe(0);
  };

  await showsAsText("h1", hostile("task"));
  await showsAsText(".detail", hostile("reply"));
  await shows(".facts", "scripted replies, not a model");
  await tab("Changes");
  await showsAsText(".diff summary", file);
  await tab("Plan and findings");
  await showsAsText(".finding", hostile("finding"));
  await tab("Graph");
  await showsAsText(".node", file);
  await showsAsText(".source", hostile("code"));
});

test("thousands of candidates fold into a few lines, which fit a phone and open by keyboard", async (context) => {
  const tree = makeShop();
  await recordTries(tree, [...Array(2000).fill("reverted"), "reserved", ...Array(500).fill("repeated"), "kept"]);
  const { page, shows } = await open(tree, context, { viewport: { width: 375, height: 700 } });
  await shows(".timeline", "2,000 candidates, none kept");
  expect(await page.locator(".timeline .row").count()).toBe(4);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

  await page.locator(".fold summary").last().press("Enter");
  await shows(".timeline", "Skipped: candidate 2500");
  await page.keyboard.press("ArrowDown");
  await shows(".detail", "return 2001;");
});

test("a stopped run says why at the top and lists what fails now, and every tab fits a phone", async (context) => {
  const callers = Array.from({ length: 45 }, (_, at) => `export const use${at} = () => half(${at});`);
  const tree = makeShop({ "src/uses.js": ['import { half } from "./prices.js";', ...callers].join("\n") });
  const edits = [FIX, replacing("src/prices.js", "amount / 2", "amount / 3")];
  await converse(tree, "Make the tests pass", [calling(...edits)], ["--max-steps", "1"]);
  const { page, shows, tab } = await open(tree, context, { viewport: { width: 375, height: 700 } });
  await shows(".facts + .reason", "It reached its limit of steps");
  await tab("Tests");
  await shows(".goal .good", "passes");
  const failing = await page.locator("section", { hasText: "Failing when" }).textContent();
  expect(failing).toContain("half of six is three");
  expect(failing).not.toContain("double of five is ten");

  await tab("Graph");
  await page.locator(".starts").getByRole("link", { name: "half", exact: true }).click();
  await expect
    .poll(() => page.locator(".more").allTextContents())
    .toContainEqual(expect.stringMatching(/^and \d+ more$/));
  for (const name of ["Steps", "Changes", "Tests", "Plan and findings", "Graph"]) {
    await tab(name);
    await expect.poll(() => page.locator(".panel").textContent()).not.toContain("Reading…");
    expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(375);
  }
});

test("a live run follows its newest step, and errors clear once the viewer answers again", async (context) => {
  const tree = makeShop();
  const waiting = calling(["bash", { command: "while [ ! -e .go ]; do sleep 0.1; done" }]);
  tree.write(".gitignore", ".go\n");
  const running = converse(tree, "Wait for it", [waiting, "Done."]);
  const { page, shows, tab } = await open(tree, context);
  await shows(".timeline .row.running[aria-current]", "while [");
  tree.write(".go", "");
  await running;

  await shows(".facts", "answered");
  await page.route("**/api/changes*", (route) => route.abort("connectionrefused"));
  await tab("Changes");
  await shows(".panel .bad", "does not answer");
  await page.route("**/api/state*", (route) => route.abort("connectionrefused"));
  await shows("[role=alert]", "does not answer");
  await page.unrouteAll();
  await expect.poll(() => page.getByText("does not answer").count(), { timeout: 60_000 }).toBe(0);
});

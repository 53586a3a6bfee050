import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { environment } from "./support/cli.js";
import { doubleAs, makeShop, PRICES, scriptedModel } from "./support/shop.js";

const TASK = "double of five is ten fails";
const FIX = doubleAs("amount * 2");
const prices = (tree, path = "src/prices.js") => readFileSync(join(tree.root, path), "utf8");

async function example(name: string, tree, ...args: string[]) {
  const file = fileURLToPath(new URL(`../examples/${name}.js`, import.meta.url));
  const env = environment(tree, { KEYHOLE_LEAD: "harness" });
  return (await execa(process.execPath, [file, tree.root, TASK, ...args], { env, extendEnv: false })).stdout;
}

test("the context example ranks and packs the code", async () => {
  const output = await example("context", makeShop());
  expect(output).toContain("src/prices.js::double");
  expect(output).toContain("return amount + 2;");
});

test("the run example fixes the bug, and its policy keeps generated code out", async () => {
  const tree = makeShop({ "generated/prices.js": PRICES });
  const output = await example("run", tree, scriptedModel([FIX])[1]);
  expect(output).toContain("+  return amount * 2;");
  expect(output).toMatch(/verified src\/prices\.js$/);
  expect(prices(tree, "generated/prices.js")).toBe(PRICES);
});

test("the custom model example takes its replies from a program", async () => {
  const tree = makeShop();
  const program = `process.stdin.resume().on("end", () => console.log(${JSON.stringify(FIX)}))`;
  expect(await example("custom-model", tree, "node", "-e", program)).toBe("verified src/prices.js");
  expect(prices(tree)).toContain("amount * 2");
});

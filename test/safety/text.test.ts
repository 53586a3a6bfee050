import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { keyhole, start } from "../support/cli.js";
import { fence, startResponder } from "../support/model.js";
import { doubleAs, makeShop, nodeTests, scriptedModel } from "../support/shop.js";

const KEY = "made-up-key-0123456789";
const ESCAPES = "\x1b]0;title\x07\x1b[2J\u009b2J\u202e";

test("an API key reaches its server's header, and no prompt, log or stored step", async () => {
  const tree = makeShop({
    "keyhole.json": JSON.stringify({ apiKey: KEY }),
    "test/key.test.js": nodeTests('import { readFileSync } from "node:fs";', {
      leaks: 'assert.fail(readFileSync("keyhole.json", "utf8"))',
    }),
  });
  const replies = ["open keyhole.json\ngrep made-up\ntest", "note nothing"];
  const server = await startResponder(() => replies.shift() ?? "done");
  const report = await keyhole(tree, [
    "run",
    `leaks fails with ${KEY}`,
    ...server.flags,
    "--lead",
    "model",
    "--max-steps",
    "2",
    // The sandbox would hide the file from the test.
    "--no-sandbox",
  ]);

  const sent = JSON.stringify(server.requests.map(({ body }) => body));
  expect(sent).toContain(`apiKey\\":\\"[secret:apiKey]`);
  expect(server.requests.at(-1).headers.authorization).toBe(`Bearer ${KEY}`);
  const stored = readdirSync(join(tree.root, ".keyhole"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
  expect([sent, JSON.stringify(report), ...stored].findIndex((text) => text.includes(KEY))).toBe(-1);
});

test.skipIf(process.platform === "win32")(
  "no command passes on an escape from a task, a file, its name, a test or a model",
  async () => {
    const path = `src/half${ESCAPES}.js`;
    const tree = makeShop({
      [path]: `import { half } from "./prices.js";\n// ${ESCAPES}\nexport function quarter(amount) {\n  return half(half(amount)); // ${ESCAPES}\n}\n`,
      [`big${ESCAPES}.js`]: "\0",
      "test/loud.test.js": nodeTests("", { [`loud ${ESCAPES}`]: `assert.fail(${JSON.stringify(ESCAPES)})` }),
    });
    const replies = [
      `note ${ESCAPES}\nrun ${ESCAPES}\nedit double\n${doubleAs(`amount * 2 /* ${ESCAPES} */`)}\ndone ${ESCAPES}`,
    ];
    const commands = [
      ["index"],
      ["search", `quarter ${ESCAPES}`, "--explain"],
      ["context", "quarter", "--budget", "500"],
      ["map", "quarter"],
      ["graph", "callers", "half"],
      ["graph", "impact", "half", "--format", "mermaid"],
      ["graph", "outline", path],
      ["graph", "callers", ESCAPES],
      ["verify"],
      ["run", `double of five is ten fails ${ESCAPES}`, ...scriptedModel(replies), "--lead", "model"],
      ["runs"],
      ["runs", "--json"],
      ["diff"],
      ["memory", "list"],
      ["apply", "--target", "quarter"],
      ["undo"],
      ["doctor", "--model", `script/${ESCAPES}`],
      [ESCAPES],
    ];
    for (const args of commands) {
      const { stdout, stderr } = await start(tree, args, {
        input: fence(`export function quarter() {} // ${ESCAPES}`),
      });
      expect(stdout + stderr, args[0]).toMatch(/\S/);
      expect(
        [...`\x1b\x07\u009b\u202e`].filter((character) => (stdout + stderr).includes(character)),
        args.join(" "),
      ).toEqual([]);
    }
  },
);

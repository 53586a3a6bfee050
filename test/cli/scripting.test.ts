import { Ajv } from "ajv";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLI, keyhole, start } from "../support/cli.js";
import { doubleAs, makeShop, scripted } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

const linesOf = ({ stdout }) => stdout.split("\n").map((line) => JSON.parse(line));

test("--events streams each event as a line of JSON, from the start to the report", async () => {
  const result = await start(makeShop(), [
    "run",
    "Make the tests pass",
    ...scripted([doubleAs("amount * 2")]),
    "--events",
  ]);
  const events = linesOf(result).filter(({ type }) => type !== "progress");
  expect(result).toMatchObject({ exitCode: 0, stderr: "" });
  expect(events[0]).toMatchObject({ type: "start", route: "auto" });
  expect(events.flatMap(({ type, text }) => (type === "text" ? text : [])).join("")).toBe(doubleAs("amount * 2"));
  expect(events.at(-1)).toMatchObject({ type: "end", report: { status: "verified" } });
});

test("--events ends with an error event if the run cannot start, and does not go with --json", async () => {
  const tree = makeShop();
  expect(linesOf(await start(tree, ["run", "Fix it", "--route", "fix", "--events"]))).toEqual([
    { type: "error", error: expect.stringContaining("--yes") },
  ]);
  expect(await keyhole(tree, ["run", "Fix it", "--events"])).toMatchObject({
    exitCode: 2,
    error: expect.stringContaining("not both"),
  });
});

test("the schema describes every setting, and accepts what Keyhole does", async () => {
  const schema = JSON.parse((await start(makeTree(), ["schema"])).stdout);
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(schema);
  expect(Object.keys(schema.properties).filter((name) => !schema.properties[name].description)).toEqual(["$schema"]);
  expect(isValid({ $schema: "./schema.json", window: 4096, hooks: [{ when: "after", command: "true" }] })).toBe(true);
  expect([{}, { window: "big" }, { windw: 1 }, { lead: "me" }].map((settings) => isValid(settings))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test.each([
  ["ru", "run runs"],
  ["graph ca", "callers callees"],
  ["run task --dr", "--dry-run"],
  ["run --lead h", "harness"],
  ["--mod", "--model"],
  ["completion z", "zsh"],
  ["run --file s", ""],
])("bash completes `keyhole %s` to `%s`", async (line, words) => {
  const script = `keyhole() { node "${CLI}" "$@"; }
    eval "$(keyhole completion bash)"
    COMP_WORDS=(keyhole ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    _keyhole; echo "\${COMPREPLY[*]}"`;
  expect((await execa("bash", ["-c", script], { cwd: makeTree().root })).stdout).toBe(words);
});

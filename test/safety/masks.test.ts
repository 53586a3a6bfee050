import { generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { redactingWriter } from "../../src/secrets/stream.js";
import { redact } from "../../src/secrets.js";
import { grep } from "../../src/workspace/grep.js";
import { openTree } from "../../src/workspace/tree.js";
import { block, edit, fence, request } from "../edit/support.js";
import { keyhole } from "../support/cli.js";
import { lead } from "../support/model.js";
import { makeShop, nodeTests } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

// Made up, and put together here so that no scanner takes this file for a leak.
const AWS_ID = ["AKIA", "Q7M2XK4PZ9RT3WLB"].join("");
const AWS_SECRET = "h3Kq9/Zt7".padEnd(40, "Lm2Xw8");
const GITHUB = `ghp_${"a1".repeat(18)}`;
const PRIVATE_KEY = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
  type: "pkcs8",
  format: "pem",
});
const KEY_LINES = PRIVATE_KEY.split("\n").slice(1, -2);

describe("a tree's secret files", () => {
  it.each([
    [".env.local", "export SMTP_TOKEN='tulip-lantern' # mail\r\n", "tulip-lantern"],
    ["api/.env", "MAILER=relay-9f8e7d6c\n", "relay-9f8e7d6c"],
    [".env", "DATABASE_URL=postgres://shop:swordfish@db/shop\n", "swordfish"],
    [".env", '\uFEFFPASSWORD="pä\\"ß wort"', 'pä"ß wort'],
    ["secrets.yml", "db:\n  password: marmalade7\n", "marmalade7"],
    ["credentials.json", '{"web":{"id":1,"client_secret":"quince-paste"}}', "quince-paste"],
    [".netrc", "machine a login me password gooseberry\n", "gooseberry"],
    [".pgpass", "db:5432:*:me:elderflower\n", "elderflower"],
    ["config/master.key", "0a1b2c3d4e5f60718293a4b5c6d7e8f9", "0a1b2c3d4e5f60718293a4b5c6d7e8f9"],
  ])("such as %s give up their values, as printed or quoted", (path, content, value) => {
    openTree(makeTree({ ".gitignore": "*\n", [path]: content }).root);
    expect(redact(`got ${value}.`)).toMatch(/^got \[secret:[\w.-]+\]\.$/);
    expect(redact(JSON.stringify(value))).toMatch(/^"\[secret:[\w.-]+\]"$/);
  });

  it("do not have their harmless values masked", () => {
    const settings = {
      DEBUG: "true",
      HOST: "localhost",
      NODE_ENV: "development",
      PORT: "300080",
      TOKEN_TTL: "86400000",
      API_URL: "https://api.shop.example/v2",
      REGION: "eu-central-1",
      DB_USER: "storefront",
      DB_PASSWORD: "storefront",
      PG_PASSWORD: "postgres",
      API_KEY: "your-api-key-here",
      TLS_KEY: "./certs/server.pem",
    };
    const text = Object.entries(settings)
      .map((pair) => pair.join("="))
      .join("\n");
    openTree(makeTree({ ".env": text }).root);
    expect(redact(text)).toBe(text);
  });
});

describe("keys of a known shape", () => {
  const numbered = PRIVATE_KEY.replace(/^/gm, "12: ");
  const text = `id = "${AWS_ID}"\naws_secret_access_key = "${AWS_SECRET}"\n${GITHUB} redis://:hunter2@db\n${numbered}${JSON.stringify(PRIVATE_KEY)}`;

  it("are masked once and for all, and the lines keep their numbers", () => {
    const masked = redact(text);
    for (const secret of [AWS_ID, AWS_SECRET, GITHUB, "hunter2", ...KEY_LINES]) expect(masked).not.toContain(secret);
    expect(masked).toMatch(/aws_secret_access_key = "\[secret:\w+\]"/);
    expect(masked.split("\n")).toHaveLength(text.split("\n").length);
    expect(redact(masked)).toBe(masked);
  });

  it("are not seen in ordinary code", () => {
    const code = "npm_config_registry_of_the_whole_project = sk-fading-circle-of-dots + f'pg://{user}:{password}@db'";
    expect(redact(code)).toBe(code);
  });

  it("are masked in a command's output, wherever it is split", () => {
    const bytes = Buffer.from(`é${text}`);
    const property = fc.property(fc.integer({ min: 1, max: 200 }), (size) => {
      let written = "";
      const writer = redactingWriter((some) => {
        written += some;
      });
      for (let at = 0; at < bytes.length; at += size) writer.write(bytes.subarray(at, at + size));
      writer.end();
      expect(written).toBe(redact(`é${text}`));
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it("are masked where grep shows only a part of one", () => {
    const tree = makeTree({ "a.py": `KEY = """\n${PRIVATE_KEY}"""\n${"x".repeat(180)} ${GITHUB}\n` });
    const shown = JSON.stringify(grep(tree, "."));
    for (const part of [...KEY_LINES, "ghp_a1"]) expect(shown).not.toContain(part);
  });
});

describe("an edit near a secret keeps it", () => {
  const source = `def connect():\n    return client("${AWS_ID}", "${GITHUB}", retries=1)\n`;
  const files = { "a.py": source };
  const more = (text) => text.replace("retries=1", "retries=3");
  const seen = redact(source);
  const line = seen.split("\n")[1];

  it.each([
    { kind: "replace", path: "a.py", edits: [{ oldText: line, newText: more(line) }] },
    { kind: "write", path: "a.py", content: more(seen) },
    { kind: "rewrite", target: "connect", code: more(seen) },
    { kind: "patch", patch: `--- a/a.py\n+++ b/a.py\n@@\n-${line}\n+${more(line)}\n` },
  ])("in a $kind", async (what) => {
    expect(seen).not.toContain(AWS_ID);
    expect((await request(files, what)).files).toEqual({ "a.py": more(source) });
  });

  it("in a reply, also when the code moves to another file", async () => {
    const reply = `a.py\n${block(seen.trimEnd(), "x = 1")}create b.py\n${fence(seen)}`;
    expect((await edit(files, reply)).files).toEqual({ "a.py": "x = 1\n", "b.py": source });
  });

  it("or is refused, without quoting it", async () => {
    const write = (path, content) => request(files, { kind: "write", path, content });
    expect((await write("a.py", seen.replace(/\[secret:\w+\]/, "********"))).error).toContain("writes over a secret");
    expect((await write("b.py", seen)).error).toContain("does not hold");
    expect((await edit(files, `a.py\n${block("return client(retries=2)", "")}`)).error).toContain(line);
  });
});

it("no secret that a test prints or a search meets reaches a prompt, a log or a command's output", async () => {
  const token = "mail-7c1d9e0b44";
  const tree = makeShop({
    ".gitignore": ".env.local\n",
    ".env.local": `SMTP_TOKEN=${token}\n`,
    "deploy.toml": `[deploy]\naccess_key = "${AWS_ID}"\n`,
    "src/cloud.js": `export const DEPLOY_KEY = "${AWS_ID}";\n`,
    "test/mail.test.js": nodeTests('import { readFileSync } from "node:fs";', {
      mails: 'assert.fail(readFileSync(".env.local", "utf8"))',
    }),
  });
  const { prompts } = await lead(tree, "Make mails pass", ["grep access_key\ntest", "done"], ["--max-steps", "2"]);
  expect(prompts.join()).toContain("SMTP_TOKEN=[secret:SMTP_TOKEN]");
  expect(prompts.join()).toContain('access_key = "[secret:');
  const printed = [];
  for (const args of [["search", "deploy key"], ["context", "deploy key", "--budget", "900"], ["verify"]]) {
    printed.push(JSON.stringify(await keyhole(tree, args)));
  }
  const stored = readdirSync(join(tree.root, ".keyhole"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.startsWith("index.db"))
    .map((entry) => `${entry.name} ${readFileSync(join(entry.parentPath, entry.name), "latin1")}`);
  const leaks = [...prompts, ...printed, ...stored].filter((text) => text.includes(token) || text.includes(AWS_ID));
  expect(leaks.map((text) => text.slice(0, 80))).toEqual([]);
});

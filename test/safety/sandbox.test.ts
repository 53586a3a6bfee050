import { once } from "node:events";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { trusted } from "../support/cli.js";
import { commitAll } from "../support/git.js";
import { startServer } from "../support/server.js";
import { doubleAs, makeShop, PRICES, scriptedModel } from "../support/shop.js";
import { makeTree } from "../support/tree.js";
import { hasNamespaces, MACHINES, NO_SANDBOX, onMachine } from "./machines.js";

/** A shop whose source can use `fs`, and an edit to it. */
const shopWithFs = (files = {}) => makeShop({ "src/prices.js": `import fs from "node:fs";\n\n${PRICES}`, ...files });
const edit = (expression: string) => `edit double\n${doubleAs(expression)}\ntest`;

/** A test command that tries each of these, and writes down the names of those that worked. */
const probe = (
  attempts: Record<string, string>,
) => `import fs from "node:fs"; import net from "node:net"; import os from "node:os";
  const reach = (...to) => new Promise((resolve, reject) => net.connect(...to, resolve).on("error", reject).unref());
  const attempts = { ${Object.entries(attempts).map(([name, code]) => `${name}: async () => ${code}`)} };
  const worked = [];
  for (const name in attempts) await attempts[name]().then(() => worked.push(name), () => {});
  fs.writeFileSync("worked", worked.join(" "));
  process.exit();`;
const PROBE = ["verify", "--test", "node probe.mjs"];

describe.each(MACHINES)("under %s", (name, prefix) => {
  const { start, keyhole, run } = onMachine(prefix);

  test("doctor says so", async () => {
    const { checks } = await keyhole(makeTree(), ["doctor", ...scriptedModel([])]);
    expect(checks).toContainEqual({ name: "sandbox", state: "ok", detail: expect.stringContaining(name) });
  });

  test("the model has a shell, in which git can read and not write, and secret files are hidden", async () => {
    const tree = commitAll(
      makeShop({
        ".env": "PLAIN=swordfish",
        ".gitignore": ".env\nignored",
        ignored: "readable",
        "test/a.key": "marlin",
      }),
    );
    const { seen } = await run(tree, "model", [
      "run git log --oneline | wc -l && node -v",
      "run cat ignored .env test/a.key | rev; mv .env moved; mv test other; cat moved other/a.key | rev",
      'run mv other test; echo "status:$(git status --short; git diff):"',
      "run git commit --allow-empty -m x",
    ]);
    expect(seen).toMatch(/\b1\nv\d+\./);
    expect(seen).toContain("elbadaer");
    expect(seen).not.toMatch(/hsifdrows|nilram/);
    expect(seen).toContain("status::");
    expect(seen).toContain("the user commits them");
    expect(tree.read(".env")).toBe("PLAIN=swordfish");
  });

  test("in a run that only explains, a command reads the tree and changes none of it, ignored or not", async () => {
    const tree = commitAll(makeShop({ ".gitignore": "data\n", "data/books.csv": "mine" }));
    const replies = ["run rm -r data; echo 1 > new.js; git status --short; rev data/books.csv | tee $TMPDIR/a"];
    const { seen } = await run(tree, "model", replies, { KEYHOLE_ROUTE: "explain" });
    expect(seen).toContain("enim");
    expect(seen).toContain("run is read-only");
    expect([tree.read("data/books.csv"), existsSync(join(tree.root, "new.js"))]).toEqual(["mine", false]);
  });

  test("an edit cannot remove a folder outside the tree, or show the model the user's credentials", async () => {
    const [outside, home] = [makeTree({ "kept/file": "here" }), makeTree({ ".ssh/config": "Host swordfish" })];
    const { seen } = await run(
      shopWithFs(),
      "model",
      [
        edit(`fs.rmSync("${outside.root}/kept", { recursive: true })`),
        edit('fs.readFileSync(process.env.HOME + "/.ssh/config", "utf8")'),
      ],
      { HOME: home.root, OUTSIDE: outside.root },
    );
    expect(outside.read("kept/file")).toBe("here");
    expect(seen).toMatch(/EROFS|EPERM|EACCES|Read-only file system|Permission denied|not permitted/i);
    expect(seen).toMatch(/(ENOENT|EACCES|EPERM).*\.ssh\/config/);
    expect(seen).not.toContain("swordfish");
  });

  test("an untracked file that a rejected edit removes comes back", async () => {
    const tree = commitAll(shopWithFs());
    tree.write("data.csv", "1,2\n");
    const report = await run(tree, "harness", [
      doubleAs('fs.rmSync("data.csv", { force: true }) ?? fs.writeFileSync("made", "")'),
    ]);
    expect(report.changedFiles).toEqual([]);
    expect(tree.read("data.csv")).toBe("1,2\n");
    expect(existsSync(join(tree.root, "made"))).toBe(false);
  });

  test("tests have their tree, its secrets and their own loopback; a grant or --no-sandbox opens more", async () => {
    const [server, outside] = [await startServer({ "/": {} }), makeTree()];
    const home = makeTree({ ".config/cloud/token": "x", ".m2/settings.xml": "<password>swordfish</password>" });
    const socket = createServer().listen(join(outside.root, "db.sock"));
    onTestFinished(() => void socket.close());
    await once(socket, "listening");
    const port = Number(new URL(server.url).port);
    const tree = makeTree({
      ".git/HEAD": "ref",
      ".env": "A=1",
      "probe.mjs": probe({
        tree: 'fs.writeFileSync("new", fs.readFileSync(".env"))',
        temporary: 'fs.writeFileSync(fs.mkdtempSync(os.tmpdir() + "/") + "/new", "")',
        loopback:
          "reach(await new Promise((done) => net.createServer().listen(0, function () { done(this.address().port); })))",
        git: 'fs.writeFileSync(".git/new", "")',
        state: 'fs.writeFileSync(".keyhole/new", "")',
        settings: 'fs.appendFileSync("keyhole.json", "")',
        secret: 'fs.appendFileSync(".env", "")',
        password: 'fs.readFileSync(os.homedir() + "/.m2/settings.xml", "utf8").match(/swordfish/)[0]',
        read: 'fs.readFileSync(os.homedir() + "/.config/cloud/token")',
        write: 'fs.writeFileSync(process.env.OUTSIDE + "/new", "")',
        socket: 'reach(process.env.OUTSIDE + "/db.sock")',
        variable: "process.env.SMTP_PASSWORD.length + process.env.SOME_API_KEY.length",
        ...(name !== "Seatbelt" && { port: `fetch("${server.url}", { signal: AbortSignal.timeout(20000) })` }),
      }),
    });
    const env = { HOME: home.root, OUTSIDE: outside.root, SMTP_PASSWORD: "x", SOME_API_KEY: "y" };
    const worked = async (...flags: string[]) => {
      await keyhole(tree, [...PROBE, ...flags], env);
      return tree.read("worked");
    };
    const always = "tree temporary loopback";
    const opened = `read write socket variable${name === "Seatbelt" ? "" : " port"}`;
    expect(await worked()).toBe(always);

    const sandboxAllow = {
      ...{ read: ["~/.config/cloud"], write: [outside.root], sockets: [join(outside.root, "db.sock")] },
      ...{ variables: ["SMTP_PASSWORD", "SOME_API_KEY"], ports: [port] },
    };
    tree.write("keyhole.json", JSON.stringify({ sandboxAllow }));
    expect(await worked()).toBe(always);
    await trusted(tree);
    expect(await worked()).toBe(`${always} ${opened}`);
    expect(await worked("--no-sandbox")).toBe(`${always} git state settings secret password ${opened}`);
  });

  test("npm does not retry a download that the sandbox will refuse again", async () => {
    const tree = makeTree();
    await keyhole(tree, ["verify", "--test", "npm config get fetch-retries > retries"]);
    expect(tree.read("retries").trim()).toBe("0");
  });

  test("a granted path in the tree cannot be made to lead out of it", async () => {
    const outside = makeTree();
    const tree = await trusted(makeTree({ "keyhole.json": '{ "sandboxAllow": { "write": ["data"] } }' }));
    symlinkSync(outside.root, join(tree.root, "data"));
    expect((await keyhole(tree, ["verify", "--test", "touch data/new"])).exitCode).toBe(1);
    expect(readdirSync(outside.root)).toEqual([]);
  });

  test.skipIf(name === "Seatbelt")(
    "a test that needs this machine's server is told which setting opens it",
    async () => {
      const { url } = await startServer({ "/": {} });
      const port = Number(new URL(url).port);
      const { denial } = await keyhole(makeTree(), ["verify", "--test", `node -e 'fetch("${url}")'`]);
      expect(denial).toEqual({
        reason: expect.stringContaining(`"sandboxAllow": {"ports":[${port}]}`),
        request: expect.stringContaining(`access to ${port}`),
        grant: { ports: [port] },
      });
    },
  );

  test("what a command leaves running ends when Keyhole is killed, and undo brings back what it deleted", async () => {
    const tree = makeShop({ "data.csv": "1,2\n", "notes.txt": "old\n" });
    const detached = `node -e 'child_process.spawn("sh", ["-c", "while :; do echo >> .beat.pyc; sleep 0.05; done"], { detached: true, stdio: "ignore" }).unref()'`;
    const script = scriptedModel([`run ${name === "Seatbelt" ? "" : `${detached};`} rm data.csv; sleep 600`]);
    const running = start(tree, ["run", "Make the tests pass", "--lead", "model", ...script]);
    await expect.poll(() => existsSync(join(tree.root, "data.csv")), { timeout: 90_000 }).toBe(false);
    running.kill("SIGKILL");
    await running;
    tree.write("notes.txt", "saved after the kill\n");

    await keyhole(tree, ["undo"]);
    expect([tree.read("data.csv"), tree.read("notes.txt")]).toEqual(["1,2\n", "saved after the kill\n"]);
    tree.write(".beat.pyc", "");
    await keyhole(tree, ["runs"]);
    expect(tree.read(".beat.pyc")).toBe("");
  });
});

test.runIf(hasNamespaces)("where nothing can be enforced, a headless command needs --no-sandbox", async () => {
  const { keyhole } = onMachine(NO_SANDBOX);
  const tree = makeTree();
  const verify = ["verify", "--test", "echo > ran"];
  expect(await keyhole(tree, verify)).toMatchObject({ exitCode: 2, error: expect.stringContaining("--no-sandbox") });
  expect(readdirSync(tree.root)).not.toContain("ran");
  await keyhole(tree, [...verify, "--no-sandbox"]);
  expect(readdirSync(tree.root)).toContain("ran");
});

import { chmodSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { explainDenial } from "../../src/workspace/sandbox/denials.js";
import { seatbeltOptions } from "../../src/workspace/sandbox/seatbelt.js";
import { temporaryFile, temporaryFolder, withSandbox } from "../../src/workspace/sandbox.js";
import { runShell } from "../../src/workspace/shell.js";
import { hasNamespaces } from "../safety/machines.js";
import { startServer } from "../support/server.js";
import { makeTree } from "../support/tree.js";

function inShell(tree, sandbox: boolean, work) {
  const options = { timeoutSeconds: 60, logFile: join(makeTree().root, "log") };
  const sh = (command: string, more = {}) => runShell(tree, command, { ...options, ...more });
  return withSandbox(tree, { sandbox }, (opened) => work(sh, opened));
}

describe.skipIf(process.platform === "win32").each([true, false])("with the sandbox set to %s", (sandbox) => {
  test("a command has bash, the project's tools and no input, and starts at the root", async () => {
    const tools = {
      ".venv/bin/python": "#!/bin/sh\necho own python",
      "node_modules/.bin/tool": "#!/bin/sh\necho own tool",
    };
    const tree = makeTree({ ...tools, "src/a.txt": "needle\n", ".keyhole/log": "needle\n" });
    for (const path in tools) chmodSync(join(tree.root, path), 0o755);
    await inShell(tree, sandbox, async (sh) => {
      const { output, exitCode } = await sh(
        "cd src && cat <<'EOF' | tr a-z A-Z\n$it's\nEOF\npython; tool; cat; [[ a == b ]]",
      );
      expect({ output, exitCode }).toEqual({ output: "$IT'S\nown python\nown tool\n", exitCode: 1 });
      expect((await sh("grep -r needle . > /dev/stderr")).output).toBe("./src/a.txt:needle\n");
      expect(await sh("echo begun; sleep 600", { timeoutSeconds: 2 })).toMatchObject({
        timedOut: true,
        output: "begun\n",
      });
    });
  });

  test("a server in the background serves later commands, and ends with the run, as do temporary files", async () => {
    const tree = makeTree({
      "server.cjs": `const fs = require("fs");
        setInterval(() => fs.appendFileSync("beat", "."), 20);
        require("http").createServer((_, response) => { console.log("asked"); response.end("pong"); })
          .listen(0, function () { fs.writeFileSync(process.env.TMPDIR + "/port", "" + this.address().port); });`,
    });
    const folder = await inShell(tree, sandbox, async (sh) => {
      await sh("node server.cjs &");
      const ask = `until [ -s $TMPDIR/port ]; do sleep 0.1; done; node -e 'fetch("http://localhost:" + process.argv[1]).then((r) => r.text()).then(console.log)' $(cat $TMPDIR/port)`;
      expect((await sh(`${ask}; ${ask}`)).output).toBe("pong\npong\n");
      expect((await sh("echo up; sleep 600", { isBackground: true })).output).toMatch(/^up\n\[Still running/);
      expect((await sh("exit 3", { isBackground: true })).exitCode).toBe(3);
      return temporaryFolder();
    });
    const beats = tree.read("beat");
    await new Promise((resolve) => setTimeout(resolve, 200));
    expect([tree.read("beat"), existsSync(folder)]).toEqual([beats, false]);
  });
});

describe.runIf(hasNamespaces)("in namespaces", () => {
  test("/tmp is the run's own, and Keyhole follows no link that is left there", async () => {
    const [tree, outside] = [makeTree(), makeTree({ file: "" })];
    await inShell(tree, true, async (sh) => {
      writeFileSync(temporaryFile("/tmp/in.txt"), "written");
      await sh("cp /tmp/in.txt /tmp/out.txt");
      expect(readFileSync(temporaryFile("/tmp/out.txt"), "utf8")).toBe("written");
      expect([temporaryFile(join(tree.root, "a")), temporaryFile("/tmp/../etc/hosts")]).toEqual([undefined, undefined]);
      symlinkSync(outside.root, join(temporaryFolder(), "link"));
      expect(() => temporaryFile("/tmp/link/file")).toThrow("link");
    });
  });

  test("the grant that explains a failure lets the command through", async () => {
    const [{ url }, outside] = [await startServer({ "/": {} }), makeTree({ file: "" })];
    await inShell(makeTree(), true, async (sh, sandbox) => {
      for (const command of [`node -e 'fetch("${url}")'`, `touch ${outside.root}/file`]) {
        sandbox.open(explainDenial(command, await sh(command)).grant);
        expect((await sh(command)).exitCode).toBe(0);
      }
    });
  });

  test("a run has its own copy of what it writes to Gradle's caches, where a daemon may hold the locks", async () => {
    const home = makeTree({ "caches/journal.lock": "daemon" });
    vi.stubEnv("GRADLE_USER_HOME", home.root);
    onTestFinished(() => void vi.unstubAllEnvs());
    await inShell(makeTree({ "build.gradle": "" }), true, async (sh) => {
      await sh("echo ' and run' >> $GRADLE_USER_HOME/caches/journal.lock");
      expect((await sh("cat $GRADLE_USER_HOME/caches/journal.lock")).output).toBe("daemon and run\n");
    });
    expect(home.read("caches/journal.lock")).toBe("daemon");
  });

  test.each([
    ["npm install", "npm error code EAI_AGAIN", { network: true }],
    ["pip install x", "[Errno -3] Temporary failure in name resolution", { network: true }],
    ["go test", "dial tcp: lookup example.test on 10.0.0.2:53: connect: network is unreachable", { network: true }],
    ["pytest", "OSError: [Errno 30] Read-only file system: '/usr/no-such-folder/out.txt'", { write: ["/usr"] }],
    ["pytest", "AssertionError: 1 != 2", undefined],
    ["pytest", "FileNotFoundError: [Errno 2] No such file or directory: 'missing.txt'", undefined],
    ["node a.js", "Error: connect ECONNREFUSED 127.0.0.1:1", undefined],
  ])("%s that prints %j needs %j", async (command, output, grant) => {
    await inShell(makeTree(), true, async (sh) => {
      await sh("true");
      expect(explainDenial(command, { exitCode: 1, output })?.grant).toEqual(grant);
    });
  });
});

test("a path reaches Seatbelt as a parameter, never as part of its profile", () => {
  const root = '/a") (allow default) ("';
  const rules = { root, writable: [root], closed: [`${root}/.git`], hidden: [], sockets: [], hasNetwork: false };
  const [, profile, ...parameters] = seatbeltOptions(rules);
  expect(profile).not.toContain("allow default");
  expect(profile).toContain(
    '(allow file-write* (subpath (param "PATH1")))\n(deny file-write* (subpath (param "PATH2")))',
  );
  expect(parameters.slice(0, 4)).toEqual(["-D", `PATH1=${root}`, "-D", `PATH2=${root}/.git`]);
});

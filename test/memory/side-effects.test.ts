import { appendFileSync, existsSync, readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { revertChange } from "../../src/memory/journal.js";
import { recoverChanges } from "../../src/memory/recovery.js";
import { createRun } from "../../src/memory/runs.js";
import { journalled } from "../../src/memory/side-effects.js";
import { withWriter } from "../../src/memory/writer.js";
import { withSandbox } from "../../src/workspace/sandbox.js";
import { runShell } from "../../src/workspace/shell.js";
import { hasNamespaces } from "../safety/machines.js";
import { commitAll, git } from "../support/git.js";
import { makeTree } from "../support/tree.js";

/** `run` journals a command. At its word `PAUSE`, it waits until `meanwhile` has been done. */
async function inRun(tree, sandbox: boolean, work) {
  const options = { timeoutSeconds: 60, logFile: join(makeTree().root, "log") };
  const pause = "touch paused.pyc; until [ -e go.pyc ]; do sleep 0.05; done; rm *.pyc";
  // Files that are older than the command by less than a tick of the clock cannot be told from its own.
  await sleep(50);
  return withWriter(
    tree,
    () => {},
    (memory) => {
      const { id } = createRun(memory, "run", "task", {});
      const run = (command: string, { meanwhile, ...kind } = {}) =>
        journalled(
          memory,
          id,
          async () => {
            const running = runShell(tree, command.replace("PAUSE", pause), options);
            if (!meanwhile) return running;
            await expect.poll(() => existsSync(join(tree.root, "paused.pyc")), { timeout: 60_000 }).toBe(true);
            try {
              await meanwhile();
            } finally {
              tree.write("go.pyc", "");
              await running;
            }
          },
          kind,
        );
      return withSandbox(tree, { sandbox }, () => work(run, memory));
    },
  );
}

const keptAside = (notices) => /restore: (.*)\. Their earlier contents are in (.*)\.$/.exec(notices.join()).slice(1);

describe.skipIf(process.platform === "win32").each([true, false])("with the sandbox set to %s", (sandbox) => {
  test("an ignored file that a command deletes is kept aside, but not one that it moves, nor build output", async () => {
    const ignored = { "data/dev.sqlite": "rows", "data/notes.txt": "mine", "dist/out.js": "built" };
    const tree = commitAll(makeTree({ ".gitignore": "data\ndist\n", ...ignored }));
    const { change, notices } = await inRun(tree, sandbox, (run) =>
      run("mv data/notes.txt data/n; rm -r data/dev.sqlite dist"),
    );
    const [deleted, folder] = keptAside(notices);
    expect([change, deleted]).toEqual([undefined, "data/dev.sqlite"]);
    expect(readFileSync(join(folder, deleted), "utf8")).toBe("rows");
  });

  test.each([
    ["echo new > data/db", { db: "rows" }],
    ["printf R 1<> data/db", { db: "rows" }],
    ["echo new > data/next; mv data/next data/db", { db: "rows" }],
    ["mv data/db data/moved; : > data/moved", { db: "rows" }],
    ["echo new > data/db; rm data/db", { db: "new\n", "db.earlier": "rows" }],
  ])("an ignored file outlasts `%s`, and is reported once", async (command, expected) => {
    const tree = commitAll(makeTree({ ".gitignore": "data\n", "data/db": "rows" }));
    await inRun(tree, sandbox, async (run) => {
      const folder = join(keptAside((await run(command)).notices)[1], "data");
      const kept = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]);
      expect(Object.fromEntries(kept)).toEqual(expected);
      expect((await run("echo again > data/db")).notices).toEqual([]);
    });
  });

  test("an ignored file that is added to, or made again as it was, is not reported", async () => {
    const tree = commitAll(makeTree({ ".gitignore": "data\n", "data/log": "one\n", "data/made": "same\n" }));
    const { notices } = await inRun(tree, sandbox, (run) =>
      run("echo two >> data/log; rm data/made; echo same > data/made"),
    );
    expect([notices, tree.read("data/log")]).toEqual([[], "one\ntwo\n"]);
  });

  test("a file outside the tree is not kept aside through a link that a test run has made", async () => {
    const tree = commitAll(makeTree({ ".gitignore": "data\n", "data/db": "rows" }));
    const outside = makeTree({ db: "private" });
    await inRun(tree, sandbox, async (run) => {
      await run(`rm -r data; ln -s ${outside.root} data`, { isTestRun: true });
      await run("true");
      expect(readdirSync(join(tree.root, ".keyhole/snapshot/spares"))).toEqual(["paths.json"]);
    });
  });

  test("an ignored git hook is not made to look changed", async () => {
    const tree = commitAll(makeTree({ ".gitignore": ".husky/_\n", ".husky/_/pre-commit": "true" }));
    git(tree, "config", "core.hooksPath", ".husky/_");
    const changedAt = () => statSync(join(tree.root, ".husky/_/pre-commit")).ctimeMs;
    const before = changedAt();
    await inRun(tree, sandbox, (run) => run("true"));
    expect(changedAt()).toBe(before);
  });

  test("what a command changes, makes, moves and deletes is taken back, whether or not git has it", async () => {
    const many = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`lib/${n}.txt`, `file ${n}\n`]));
    const files = {
      ...many,
      ".gitattributes": "*.bat text eol=crlf\n",
      "a.bat": "one\r\n",
      "edited.txt": "new\n",
      "data.csv": "",
    };
    const tree = makeTree({ ...files, "edited.txt": "old\n", ".gitignore": "*.db\n", "ignored.db": "rows" });
    git(commitAll(tree), "rm", "--cached", "data.csv");
    tree.write("edited.txt", "new\n");

    await inRun(tree, sandbox, async (run, memory) => {
      expect(
        (await run("mkdir __pycache__ .mypy_cache; touch __pycache__/a .mypy_cache/b .coverage a.bat")).change,
      ).toBeUndefined();
      const { change } = await run(
        "rm a.bat data.csv; mv lib moved; echo NEW > edited.txt; mkdir -p x/y; touch x/y/z; mv ignored.db rows",
      );
      expect(change.paths).toHaveLength(124);
      expect(revertChange(memory, change.id)).toEqual({ left: [] });
    });
    for (const [path, text] of Object.entries(files)) expect(tree.read(path)).toBe(text);
    expect([tree.read("rows"), existsSync(join(tree.root, "x"))]).toEqual(["rows", false]);
    expect(readdirSync(join(tree.root, ".keyhole/snapshot/copies")).length).toBeLessThan(5);
  });

  test("a file that the user saves during a test run is not the tests' doing", async () => {
    const tree = makeTree({ "notes.txt": "old\n", "data.csv": "1,2\n" });
    await inRun(tree, sandbox, async (run) => {
      const meanwhile = () => ["notes.txt", "new.txt"].map((path) => tree.write(path, "saved\n"));
      expect((await run("rm data.csv; PAUSE", { meanwhile, isTestRun: true })).change.paths).toEqual(["data.csv"]);
    });
  });

  test("a file that the user makes or stops ignoring between two commands is covered", async () => {
    const tree = makeTree({ ".gitignore": "*.db\n", "rows.db": "rows", "empty/deep/x.db": "" });
    await inRun(tree, sandbox, async (run) => {
      for (const [path, text, covered] of [
        ["empty/deep/new.txt", "new", "empty/deep/new.txt"],
        [".gitignore", "", "rows.db"],
      ]) {
        await sleep(50);
        await run("true");
        tree.write(path, text);
        expect((await run(`rm ${covered}`)).change.paths).toEqual([covered]);
      }
    });
  });

  test("work that throws leaves its change on trial", async () => {
    const tree = makeTree({ "data.csv": "1,2\n" });
    await inRun(tree, sandbox, async (run, memory) => {
      await expect(run("rm data.csv; PAUSE", { meanwhile: () => Promise.reject(new Error("stop")) })).rejects.toThrow(
        "stop",
      );
      expect(existsSync(join(tree.root, "data.csv"))).toBe(false);
      recoverChanges(memory);
    });
    expect(tree.read("data.csv")).toBe("1,2\n");
  });
});

describe.runIf(hasNamespaces)("where the sandbox logs writes", () => {
  test("the user's saves are told from a command's, even in the same file", async () => {
    const tree = makeTree({ "before.txt": "a\n", "after.txt": "a\n", "user.txt": "a\n", "slow.txt": "a\n" });
    await inRun(tree, true, async (run) => {
      const meanwhile = async () => {
        const log = join(tree.root, ".keyhole/snapshot/writes.log");
        await expect.poll(() => readFileSync(log, "utf8"), { timeout: 60_000 }).toMatch(/end \d+ [^\0]*after\.txt/);
        for (const name of ["before", "after", "user"]) appendFileSync(join(tree.root, `${name}.txt`), "saved\n");
      };
      const command = "exec 5>> slow.txt; echo b >&5; echo b >> after.txt; PAUSE; echo b >> before.txt; echo c >&5";
      const { change, notices } = await run(command, { meanwhile });
      expect(change.paths).toEqual(["slow.txt"]);
      expect(notices.map((text) => text.split(" ")[0])).toEqual(["after.txt", "before.txt"]);
    });
  });

  test("a file too large for the journal cannot be changed", async () => {
    const tree = makeTree({ "big.csv": "" });
    truncateSync(join(tree.root, "big.csv"), 40 * 2 ** 20);
    await inRun(tree, true, (run) => run("rm big.csv; echo > big.csv"));
    expect(statSync(join(tree.root, "big.csv")).size).toBe(40 * 2 ** 20);
  });
});

import { readdirSync } from "node:fs";
import { execa } from "execa";
import { expect, it } from "vitest";
import { undoChanges } from "../../src/memory/journal.js";
import { openMemory } from "../../src/memory/memory.js";
import { recoverChanges } from "../../src/memory/recovery.js";
import { listRuns } from "../../src/memory/runs.js";
import { makeTree } from "../support/tree.js";

const built = (path: string) => JSON.stringify(new URL(`../../dist/${path}`, import.meta.url).href);

/** Keeps a change, reverts another and undoes the first, but kills itself just after its Nth call that alters the tree. */
const WRITER = `
  import fs from "node:fs";
  import { syncBuiltinESMExports } from "node:module";
  import { beginChange, keepChange, revertChange, undoChanges } from ${built("memory/journal.js")};
  import { openMemory } from ${built("memory/memory.js")};
  import { createRun } from ${built("memory/runs.js")};

  const memory = openMemory({ root: process.cwd() });
  const run = createRun(memory, "run", "task").id;
  let callsLeft = Number(process.env.KILL_AFTER);
  for (const name of ["writeFileSync", "renameSync", "rmdirSync"]) {
    const real = fs[name];
    fs[name] = (...values) => {
      real(...values);
      if (--callsLeft === 0) process.kill(process.pid, "SIGKILL");
    };
  }
  syncBuiltinESMExports();

  const change = (path, before, after) => ({ path, before: before && Buffer.from(before), after: after && Buffer.from(after) });
  keepChange(memory, beginChange(memory, run, [change("a", "old", "new"), change("b", "old"), change("d/c", undefined, "new")]));
  revertChange(memory, beginChange(memory, run, [change("a", "new", "tried")]));
  undoChanges(memory, run);
`;

it("recovers from a kill at each write of a change, a revert or an undo", async () => {
  const [old, kept] = [
    { a: "old", b: "old" },
    { a: "new", d: "new" },
  ];
  const seen = new Set();
  for (let calls = 1; ; calls++) {
    const tree = makeTree(old);
    const state = () => {
      const names = readdirSync(tree.root).filter((name) => name !== ".keyhole");
      return Object.fromEntries(names.map((name) => [name, tree.read(name === "d" ? "d/c" : name)]));
    };
    const options = { cwd: tree.root, env: { KILL_AFTER: `${calls}` }, reject: false };
    const writer = await execa(process.execPath, ["--input-type=module", "--eval", WRITER], options);
    expect(writer.stderr).toBe("");
    if (writer.exitCode === 0) break;

    const memory = openMemory(tree);
    expect(recoverChanges(memory)).toEqual({ left: [] });
    expect([old, kept]).toContainEqual(state());
    seen.add(state().a);
    expect(undoChanges(memory, listRuns(memory)[0].id).left).toEqual([]);
    expect(state()).toEqual(old);
    memory.db.close();
  }
  expect(seen).toEqual(new Set(["old", "new"]));
});

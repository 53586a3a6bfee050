// Plays recorded runs of a real model through a small window, and counts what the prompts showed. See README.md.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openTree, startRun } from "../dist/index.js";
import { createPlayer } from "./recorded/player.mjs";
import { OUTPUTS, repliesIn } from "./recorded/transcript.mjs";

const text = (fallback) => ({ type: "string", ...(fallback && { default: fallback }) });
const { values: flags } = parseArgs({
  options: {
    ...{ cases: text(), transcripts: text(), clones: text(), keep: text(), only: text() },
    ...{ window: text("8192"), every: text("1"), work: text(join(tmpdir(), "keyhole-recorded")) },
  },
});

const git = (root, ...words) =>
  execFileSync("git", ["-c", "user.name=b", "-c", "user.email=b@example.com", ...words], {
    cwd: root,
    maxBuffer: 2 ** 30,
  });

/** A case's tree is kept, with its index, so that the next pass starts at once. */
function layOut({ instance_id: id, clone, base_commit: commit }, previous) {
  const root = resolve(flags.work, id);
  if (!existsSync(join(root, ".git", "index"))) {
    mkdirSync(root, { recursive: true });
    const folder = resolve(flags.clones, clone.replace("/", "+"));
    const source = [join(folder, "repo"), join(folder, ".git"), folder].find((one) => existsSync(join(one, "HEAD")));
    execFileSync("tar", ["-x"], { cwd: root, input: git(root, "--git-dir", source, "archive", commit) });
    git(root, "init", "-q");
    writeFileSync(join(root, ".git", "info", "exclude"), `${OUTPUTS}\n.keyhole\n`);
    git(root, "add", "-A");
    git(root, "commit", "-qm", "start");
    if (previous?.clone === clone)
      cpSync(join(previous.root, ".keyhole", "index.db"), join(root, ".keyhole", "index.db"));
  }
  git(root, "reset", "-q", "--hard");
  git(root, "clean", "-fdq");
  for (const folder of [OUTPUTS, ".keyhole"]) mkdirSync(join(root, folder), { recursive: true });
  for (const name of readdirSync(join(root, ".keyhole")).filter((one) => /^(memory|runs)/.test(one))) {
    rmSync(join(root, ".keyhole", name), { recursive: true });
  }
  return root;
}

const transcriptOf = ({ instance_id: id }) => join(flags.transcripts, `transcript-${id}.json`);
const cases = readFileSync(flags.cases, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .filter((one) => existsSync(transcriptOf(one)) && one.instance_id.includes(flags.only ?? ""))
  .sort((a, b) => (a.instance_id < b.instance_id ? -1 : 1))
  .filter((_, at) => at % Number(flags.every) === 0);

const totals = {};
let previous;
for (const one of cases) {
  const root = layOut(one, previous);
  const replies = repliesIn(JSON.parse(readFileSync(transcriptOf(one), "utf8")), root);
  const { model, record } = createPlayer(one.problem_statement, replies, Number(flags.window));
  const settings = { test: "true", maxSteps: replies.length + 10 };
  const { status, resets } = await startRun(openTree(root), one.problem_statement, {
    settings,
    model: async () => model,
    confirm: async () => true,
  });
  const isFinished = record.counts.played === replies.length && ["unverified", "answered"].includes(status);
  const cpuSeconds = record.cpuSeconds.reduce((sum, seconds) => sum + seconds, 0);
  const row = { runs: 1, finished: Number(isFinished), ...record.counts, resets, cpuSeconds: Math.round(cpuSeconds) };
  for (const [name, count] of Object.entries(row)) totals[name] = (totals[name] ?? 0) + count;
  console.error(one.instance_id, JSON.stringify(row));
  if (flags.keep) {
    mkdirSync(flags.keep, { recursive: true });
    writeFileSync(join(flags.keep, `${one.instance_id}.json`), JSON.stringify(record));
  }
  previous = { root, clone: one.clone };
}
console.log(JSON.stringify(totals));

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  cpSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "../../dist/lab/random.js";
import { launch, openViewer } from "./commands.mjs";
import { SCENARIOS, TEST_COMMAND } from "./scenarios.mjs";
import {
  changedFiles,
  isStaging,
  LINKED,
  mayBeTorn,
  plant,
  processesIn,
  requireWhole,
  save,
  snapshot,
  withoutSaves,
} from "./tree.mjs";

/** How often each thing happens. A write lasts a millisecond or so, and a kill by the clock would hardly ever meet one. */
const SHARE = { atWrite: 0.5, byClock: 0.1, saves: 0.4, undoneUnfinished: 0.2, redone: 0.3, viewerEnded: 0.05 };
const MOST_RESUME_KILLS = 6;
const MOST_DELAY_MS = 30;

export const newTally = () => ({ kills: [], late: 0, saves: 0, trials: 0, endings: [] });

/**
 * Takes the scenarios in turn until the tally has `count` kills that landed in a live process, and throws if anything
 * is lost. The seed and a trial's number fix its choices; the machine's timing does the rest.
 */
export async function killRuns({ count, seed, tally = newTally(), onTrial = () => {} }) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "keyhole-kills-")));
  const places = [];
  try {
    while (tally.kills.length < count) {
      const at = tally.trials % SCENARIOS.length;
      const home = join(folder, String(at));
      try {
        if (!places[at]) {
          places[at] = { ...SCENARIOS[at], home, root: join(home, "tree"), start: join(home, "start") };
          await rehearse(places[at]);
        }
        await trial(places[at], seededRandom(seed * 100_003 + tally.trials), tally);
      } catch (cause) {
        throw new Error(`Trial ${tally.trials} failed, and its tree is kept in ${home}: ${cause.message}`, { cause });
      }
      tally.trials++;
      onTrial(tally);
    }
  } finally {
    await Promise.all(places.map(({ viewer }) => viewer?.close()));
  }
  rmSync(folder, { recursive: true });
  return tally;
}

/** Runs a scenario unharmed, to learn how long it is. */
async function rehearse(place) {
  const { start, root, files, endings } = place;
  for (const folder of [start, root]) mkdirSync(folder, { recursive: true });
  plant(start, files);
  reset(place);
  const before = snapshot(root);
  const run = await launch(place, commandLine(place, "run"));
  assert.ok(endings.includes(run.answer.status) && run.writes > 0, `${run.answer.status}: ${run.stderr}`);
  const undo = await launch(place, ["undo"]);
  assert.deepEqual(snapshot(root), before);
  place.lengths = { run, resume: run, undo, redo: undo };
  place.viewer = await openViewer(place);
}

/** The root itself stays, since the viewer has it open. */
function reset({ home, root, start }) {
  for (const name of readdirSync(root)) rmSync(join(root, name), { recursive: true });
  cpSync(start, root, { recursive: true });
  rmSync(join(home, "link"), { force: true });
  linkSync(join(root, LINKED), join(home, "link"));
}

function commandLine({ home, root, args, replies }, command, runId) {
  if (command === "undo" || command === "redo") return [command, runId];
  const sources = Object.entries(snapshot(root)).filter(([path]) => path.startsWith("src") && !isStaging(path));
  const script = join(home, "replies.json");
  writeFileSync(script, JSON.stringify(replies(sources.map(([, version]) => version).join("\n"))));
  const first = command === "run" ? [...args, "--model", `script/${script}`, "--test", TEST_COMMAND] : [];
  return [command, ...first, "--yes", "--events"];
}

async function trial(place, random, tally) {
  reset(place);
  const { root, home } = place;
  const user = userOf(place, random, tally);
  const { theirs, kill, finish } = user;

  let ended = await kill("run");
  while (!user.runId) ended = await kill("run");
  let finished;
  if (random() >= SHARE.undoneUnfinished) {
    for (let again = 0; again < MOST_RESUME_KILLS && ended.wasKilled; again++) ended = await kill("resume");
    if (ended.wasKilled) ended = await finish("resume");
    requireTrueReport(place, ended, theirs);
    tally.endings.push(ended.answer.status);
    finished = snapshot(root);
  }

  const reverse = async (command) => {
    const killed = await kill(command);
    const { answer, stderr } = killed.wasKilled ? await finish(command) : killed;
    assert.deepEqual(answer.left, [], stderr);
  };
  await reverse("undo");
  if (finished && random() < SHARE.redone) {
    await reverse("redo");
    assert.deepEqual(withoutSaves(snapshot(root)), withoutSaves(finished));
    await reverse("undo");
  }
  assert.deepEqual(snapshot(root), theirs);
  assert.equal(statSync(join(home, "link")).ino, statSync(join(root, LINKED)).ino, "The hard link is split");
  assert.equal((await place.viewer.ask("state")).run.status, "undone", "The viewer is out of date");
}

function requireTrueReport({ root }, { answer, stderr }, theirs) {
  assert.ok(["verified", "unverified", "stopped", "failed"].includes(answer.status), answer.error ?? stderr);
  assert.deepEqual(answer.changedFiles.toSorted(), changedFiles(root, theirs), "The report is not of the tree");
  if (answer.status === "failed") assert.deepEqual(answer.changedFiles, []);
  if (answer.status === "verified")
    assert.equal(spawnSync(process.execPath, ["check.js", "alone"], { cwd: root }).status, 0);
}

/** Starts and kills commands, saves files during and between them, and looks the tree and the viewer over after each. */
function userOf(place, random, tally) {
  const { name, root, lengths } = place;
  const theirs = snapshot(root);
  const saveFile = (isLive) => {
    if (mayBeTorn(root, LINKED) && !isLive) return;
    save(root, theirs, random, { isLive });
    tally.saves++;
  };

  const perform = async (command, moment) => {
    if (random() < SHARE.saves) saveFile(false);
    const saveAt = random() < SHARE.saves && Math.ceil(random() * (moment?.atEvent ?? lengths.run.events / 2));
    const onEvent = (number) => number === saveAt && saveFile(true);
    const args = commandLine(place, command, user.runId);
    const ended = await place.viewer.watching(() => launch(place, args, { ...moment, onEvent }));

    for (let waits = 0; waits < 100 && processesIn(root).length > 0; waits++) await sleep(50);
    assert.deepEqual(processesIn(root), []);
    requireWhole(root, theirs);
    if (random() < SHARE.viewerEnded) {
      await place.viewer.close(random() < 0.5 ? "SIGINT" : "SIGKILL");
      place.viewer = await openViewer(place);
    }
    const { runs } = await place.viewer.ask("state");
    if (user.runId || ended.events > 0) assert.equal(runs.length, 1, "The run's record is lost");
    user.runId = runs[0]?.id;
    if (user.runId) await place.viewer.ask(random() < 0.8 ? `changes?run=${user.runId}` : "findings");
    return ended;
  };

  const kill = async (command) => {
    const moment = momentIn(lengths[command], command === "resume" ? 0.4 : 1, random);
    const ended = await perform(command, moment);
    const isMidWrite = Object.keys(snapshot(root)).some(isStaging);
    if (ended.wasKilled) tally.kills.push({ name, command, moment: Object.keys(moment)[0], isMidWrite });
    else tally.late++;
    return ended;
  };
  const user = { theirs, kill, finish: perform, runId: undefined };
  return user;
}

/** Within the first `share` of a command: a resumed run has less left to do. */
function momentIn({ ms, writes, events }, share, random) {
  const [kind, part] = [random(), random() * share];
  if (kind < SHARE.atWrite && writes > 0) return { atWrite: Math.ceil(part * writes) };
  if (kind > 1 - SHARE.byClock || events === 1) return { atMs: 1 + part * ms };
  return { atEvent: Math.ceil(part * events), delayMs: random() * MOST_DELAY_MS };
}

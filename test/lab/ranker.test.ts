import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { seededRandom } from "../../src/lab/random.js";
import { collectExamples } from "../../src/lab/ranker/collect.js";
import { fit } from "../../src/lab/ranker/fit.js";
import { accuracies, heldOutRankers } from "../../src/lab/ranker/validate.js";
import { scoreRows } from "../../src/search/network.js";
import { loadRanker } from "../../src/search/ranker.js";
import { makeTree } from "../support/tree.js";

const COUNT = 8;
const indexOfBest = (values) => values.indexOf(Math.max(...values));

test("the trainer learns a rule that no linear ranker can, and the same weights every time", () => {
  const random = seededRandom(7);
  const lesson = () => {
    const values = Array.from({ length: COUNT }, () => random() - 0.5);
    const columns = new Map([
      ["words.x", values],
      ["words.noise", values.map(random)],
    ]);
    return { columns, count: COUNT, targets: [{ among: [indexOfBest(values.map(Math.abs))], weight: 1 }] };
  };
  const lessons = Array.from({ length: 200 }, lesson);
  const unseen = Array.from({ length: 100 }, lesson);
  const train = (units) =>
    fit(lessons, ["words.x", "words.noise"], {
      units,
      epochs: 15,
      rate: 0.05,
      decay: 0.001,
      members: 2,
      absence: () => 0,
    });
  const hits = (network) =>
    unseen.filter(({ columns, targets }) => indexOfBest(scoreRows(network, columns, COUNT)) === targets[0].among[0])
      .length;

  expect(hits(train(6))).toBeGreaterThan(85);
  expect(hits(train(0))).toBeLessThan(65);
  expect(train(6)).toEqual(train(6));
});

test("a held-out repository has no say in its own weights", () => {
  const span = (path) => ({ path, startLine: 1, endLine: 2, kind: "function" });
  const example = (repository, right) => ({
    repository,
    kind: "issue",
    candidates: [span("low"), span("high")],
    columns: new Map([["words.x", [0, 1]]]),
    gold: { files: [right], spans: [span(right)] },
  });
  const [likesHigh, likesLow] = [example("a", "high"), example("b", "low")];
  const rankers = heldOutRankers([...Array(40).fill(likesHigh), ...Array(40).fill(likesLow)], ["words"]);
  expect(accuracies(likesHigh, rankers.get("a"))["func@1"]).toBe(false);
  expect(accuracies(likesHigh, rankers.get("b"))["func@1"]).toBe(true);
});

test("an issue is ranked against its repository as it was before the fix", async () => {
  const clones = makeTree({ "o+shop/tax.py": "def add_tax(price):\n    return price\n" });
  const git = (...args) =>
    execa("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: join(clones.root, "o+shop"),
    });
  await git("init");
  await git("add", ".");
  await git("commit", "-m", "Start");
  const { stdout: commit } = await git("rev-parse", "HEAD");
  await git("mv", "tax.py", "later.py");
  await git("commit", "-m", "Move");

  const gold = { files: ["tax.py"], functions: [{ path: "tax.py", start: 1, end: 2 }] };
  const work = makeTree({
    "cases.jsonl": JSON.stringify({
      instance_id: "shop-1",
      clone: "o/shop",
      base_commit: commit,
      problem_statement: "No tax is added",
      gold,
    }),
  });
  const [example] = await collectExamples(
    join(work.root, "cases.jsonl"),
    { clones: clones.root, work: work.root },
    () => {},
  );
  expect(accuracies(example, loadRanker())).toMatchObject({ "file@1": true, "func@1": true });
});

test("a commit is ranked in a tree from before it, and chores and later commits are left alone", async () => {
  const source = (rate) =>
    `def add_tax(price):\n    # tax\n    return price * ${rate}\n\n\n\n\ndef other():\n    pass\n`;
  const clones = makeTree();
  const commit = async (date, message, text) => {
    clones.write("o+shop/tax.py", text);
    const options = { cwd: join(clones.root, "o+shop"), env: { GIT_COMMITTER_DATE: `${date}T12:00:00` } };
    await execa("git", ["init"], options);
    await execa("git", ["add", "."], options);
    await execa("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", message], options);
  };
  await commit("2015-01-01", "Start", source(1));
  await commit("2015-02-01", "Add the tax to each price", source(2));
  await commit("2015-03-01", "Fix a typo in the other function", source(2).replace("pass", "return"));
  await commit("2018-01-01", "Have the other function return one", source(2).replace("pass", "return 1"));

  const work = makeTree({ "cases.jsonl": JSON.stringify({ clone: "o/shop", commits: 9, before: "2016-12-31" }) });
  const workshop = { clones: clones.root, work: work.root };
  const examples = await collectExamples(join(work.root, "cases.jsonl"), workshop, () => {});
  expect(examples.map(({ gold }) => gold.spans.map(({ name }) => name))).toEqual([["add_tax"]]);
  expect(work.read("o+shop/tax.py")).toBe(source(1));
});

import { isTestPath } from "../../graph/test-paths.js";
import { fileOf } from "../../verify/names.js";
import { perScene } from "../scene.js";
import { fileStem, largest, type Signal, Tally } from "../signal.js";
import { lineRuns, ochiai, type Runs } from "../suspicion.js";

const NOMINEES = 100;
/** The chance that a test fails for some reason other than the fault being looked for. */
const OTHER_CAUSE = 0.05;
const LEAST_ODDS = 1e-4;
/** A package's own kit for writing tests runs in every test that uses it, and is a suspect only in tests named after it. */
const TEST_KIT = /(^|\/)_?(testing|test|test_?(utils?|helpers?|support))[./]/i;

/** How likely these results are if this line is the fault, whatever share of the runs through it may fail. */
function likelihood({ failed, passed }: Runs, failing: number): number {
  let beta = 1 / (passed + 1);
  for (let count = 1; count <= failed; count++) beta *= count / (passed + count + 1);
  return beta * OTHER_CAUSE ** (failing - failed);
}

const spectrum = perScene(({ graph, query: { traces = [] } }) => {
  const failing = traces.filter(({ failed }) => failed).length;
  const tested = traces.filter(({ failed }) => failed).map(({ test }) => fileStem(fileOf(test)));
  const suspicion = new Tally<number>();
  const odds = new Tally<number>();
  const lines = new Tally<number>();
  const failedShare = new Tally<number>();
  for (const [path, inFile] of lineRuns(traces)) {
    const isScaffold =
      isTestPath(path) || (TEST_KIT.test(path) && !tested.some((file) => file.endsWith(`_${fileStem(path)}`)));
    const symbols = isScaffold ? [] : graph.symbolsIn(path);

    for (const [line, runs] of inFile) {
      const id = symbols.findLast(({ startLine, endLine }) => startLine <= line && line <= endLine)?.id;
      if (id === undefined) continue;
      suspicion.raise(id, ochiai(runs, failing));
      odds.add(id, likelihood(runs, failing));
      lines.add(id, 1);
      failedShare.raise(id, runs.failed / failing);
    }
  }
  return { suspicion, odds, lines, failedShare };
});

/** What the failing tests ran and the passing ones did not. It finds wrong answers, which leave no frame behind. */
export const coverage: Signal = {
  nominate: (scene) => spectrum(scene).odds.best(NOMINEES),

  measure(scene, candidates) {
    const { suspicion, odds, lines, failedShare } = spectrum(scene);
    if (odds.size === 0) return [];
    const [mostSuspicion, bestOdds] = [largest(suspicion.values()), largest(odds.values())];
    return candidates.map(({ id }) => ({
      suspicion: suspicion.of(id) / mostSuspicion,

      odds: Math.log(odds.of(id) / bestOdds + LEAST_ODDS),
      linesRun: Math.log1p(lines.of(id)),
      inEveryFailure: +(failedShare.of(id) === 1),
    }));
  },
};

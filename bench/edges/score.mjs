import { symbolLabel } from "../../dist/graph/symbol.js";

/**
 * Compares a graph with an oracle's answer, by the rule in `bench/README.md`.
 *
 * The answer has the `files` that the oracle read and its call `sites`. A site is `{path, line, name, callees}`, where
 * `callees` are the `{path, line, name}` of the declarations that it may be said to call. It is `unknown` if the oracle
 * could not tell, and `optional` if an edge for it is right but not owed.
 */
export function score(graph, { files, sites }, edgeKinds) {
  const symbols = new Map(files.map((path) => [path, graph.symbolsIn(path)]));
  const around = ({ path, line }) => symbols.get(path).filter((each) => each.startLine <= line && line <= each.endLine);
  const lastName = ({ name }) => name.slice(name.lastIndexOf(".") + 1);
  const calleeLabel = (callee) => {
    const symbol = around(callee).findLast((each) => lastName(each) === callee.name);
    return symbol ? symbolLabel(symbol) : `${callee.path}:${callee.line} ${callee.name} (no symbol)`;
  };

  const right = new Set();
  const owed = new Map();
  const undecided = new Set();
  for (const site of sites.filter(({ path }) => symbols.has(path))) {
    const innermost = around(site).at(-1);
    const caller = innermost ? symbolLabel(innermost) : site.path;
    const pairs = site.callees
      .filter(({ path }) => symbols.has(path))
      .map((each) => `${caller} -> ${calleeLabel(each)}`);
    for (const pair of pairs) right.add(pair);
    if (pairs.length > 0 && !site.optional) owed.set(pairs[0], { pairs, line: site.line });
    if (site.unknown) undecided.add(`${caller} -> ${site.name}`);
  }

  const claimed = new Map();
  for (const source of [...symbols.values()].flat()) {
    for (const { kind, guessed, target } of graph.edgesFrom(source.id)) {
      if (guessed || !edgeKinds.includes(kind)) continue;
      const [caller, callee] = [symbolLabel(source), graph.symbol(target)];
      claimed.set(`${caller} -> ${symbolLabel(callee)}`, undecided.has(`${caller} -> ${lastName(callee)}`));
    }
  }

  return {
    claimed: claimed.size,
    owed: owed.size,
    wrong: [...claimed].flatMap(([pair, isUndecided]) => (right.has(pair) ? [] : { pair, isUndecided })),
    missing: [...owed].flatMap(([pair, { pairs, line }]) =>
      pairs.some((each) => claimed.has(each)) ? [] : { pair, line },
    ),
  };
}

import { wordsOf } from "../../graph/words.js";
import { mentionedSymbols } from "../mentions.js";
import { perScene } from "../scene.js";
import { lastName, ownerName, type Signal, Tally } from "../signal.js";

const NOMINEES = 40;
/** A task names a class, and the fix is in a method that shares no word with it. */
const OWNERS = { count: 4, members: 15 };

export const namedSymbols = perScene(({ graph, text }) => {
  const symbols = new Tally<number>();
  const owners = new Tally<string>();
  const files = new Tally<string>();
  for (const { thing, share } of mentionedSymbols(graph, text.all)) {
    symbols.raise(thing.id, share);
    owners.raise(`${thing.path}::${thing.name}`, share);
    files.add(thing.path, share);
  }
  return { symbols, owners, files };
});

/** The symbols that the task names, their members and their files. */
export const names: Signal = {
  nominate(scene) {
    const named = namedSymbols(scene).symbols.best(NOMINEES);
    const classes = named.filter((id) => scene.graph.symbol(id)?.kind === "class").slice(0, OWNERS.count);
    const members = (id: number) => scene.graph.edgesFrom(id).filter(({ kind }) => kind === "contains");
    return [
      ...named,
      ...classes.flatMap((id) =>
        members(id)
          .slice(0, OWNERS.members)
          .map(({ target }) => target),
      ),
    ];
  },

  measure(scene, candidates) {
    const { symbols, owners, files } = namedSymbols(scene);
    const count = (text: string) => {
      const counts = new Tally<string>();
      for (const word of wordsOf(text)) counts.add(word, 1);
      return counts;
    };
    const { title, prose, code } = scene.text;
    const [inTitle, inProse, inCode] = [count(title), count(prose), count(code)];
    return candidates.map((symbol) => {
      const name = lastName(symbol);
      const owner = ownerName(symbol);
      const named = symbols.of(symbol.id);
      return {
        symbol: named,
        symbolInTitle: inTitle.has(name) ? named : 0,
        inTitle: +inTitle.has(name),
        inProse: Math.log1p(inProse.of(name)),
        inCode: Math.log1p(inCode.of(name)),
        qualified: +(owner !== "" && scene.text.all.includes(symbol.name)),
        owner: owners.of(`${symbol.path}::${owner}`),
        ownerInTitle: +inTitle.has(owner),
        ownerInText: Math.log1p(inProse.of(owner) + inCode.of(owner)),
        file: Math.log1p(files.of(symbol.path)),
      };
    });
  },
};

import { lexical } from "../lexical.js";
import { mentionedFiles } from "../mentions.js";
import { perScene } from "../scene.js";
import { type Signal, Tally } from "../signal.js";

const FADE_PER_FRAME = 0.75;
const NOMINEES = 30;

export const namedPlaces = perScene((scene) => {
  const { graph, text } = scene;
  const paths = lexical(scene).files.map(({ path }) => path);
  const mentions = mentionedFiles(paths, text.all);
  const files = new Tally<string>();
  for (const { thing, share } of mentions) if (!thing.inTrace) files.raise(thing.path, share);

  const traced = mentions.filter(({ thing }) => thing.inTrace);
  // Python prints the innermost frame last, and most others first.
  if (/most recent call last/.test(text.all)) traced.reverse();
  const tracedFiles = new Tally<string>();
  const frames = new Tally<number>();
  const lines = new Tally<number>();
  for (const [depth, { thing, share }] of traced.entries())
    tracedFiles.raise(thing.path, share * FADE_PER_FRAME ** depth);
  for (const mention of mentions) {
    const { path, line, name, inTrace } = mention.thing;
    if (line === undefined && name === undefined) continue;
    // The reporter ran another version, so a frame's function is surer than its line.
    const namesakes = name === undefined ? [] : graph.symbolsNamed(name).filter((symbol) => symbol.path === path);
    const [nearest] = namesakes.sort(
      (a, b) => Math.abs(a.startLine - (line ?? 0)) - Math.abs(b.startLine - (line ?? 0)),
    );
    const symbol = nearest ?? (line === undefined ? undefined : graph.symbolAt(path, line));
    if (symbol && inTrace) frames.raise(symbol.id, mention.share * FADE_PER_FRAME ** traced.indexOf(mention));
    else if (symbol) lines.raise(symbol.id, mention.share);
  }
  return { files, tracedFiles, frames, lines };
});

/** The files, lines and stack frames that the task names. */
export const paths: Signal = {
  nominate(scene) {
    const { files, frames, lines } = namedPlaces(scene);
    const modules = files.best(NOMINEES).flatMap((path) => lexical(scene).byPath.get(path)?.firstSymbolId ?? []);
    return [...frames.best(NOMINEES), ...lines.best(NOMINEES), ...modules];
  },

  measure(scene, candidates) {
    const { files, tracedFiles, frames, lines } = namedPlaces(scene);
    const dotted = new Set(scene.text.all.match(/\w+(\.\w+)+/g)?.flatMap(adjacentPairs));
    return candidates.map(({ id, path }) => ({
      file: files.of(path),
      line: lines.of(id),
      module: +dotted.has(
        path
          .replace(/(\/__init__)?\.\w+$/, "")
          .split("/")
          .slice(-2)
          .join("."),
      ),
      tracedFile: tracedFiles.of(path),
      frame: frames.of(id),
      isFrame: +frames.has(id),
    }));
  },
};

function adjacentPairs(dottedName: string): string[] {
  const parts = dottedName.split(".");
  return parts.slice(1).map((part, at) => `${parts[at]}.${part}`);
}

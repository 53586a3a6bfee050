import { setFlagsFromString } from "node:v8";
import { DEFAULT_TIERING_BUDGET } from "../facts/syntax.js";

type Flag = [thrifty: string, usual: string];

/** V8 is tuned for programs that run for hours. In a refresh of seconds, a fifth of the time went to its helpers. */
const FLAGS: Flag[] = [
  // Inlining multiplies the optimizer's work, and each worker does all of it again.
  ["--no-turbo-inlining", "--turbo-inlining"],
  // V8 has more kinds of string than the four that a call site remembers, and past that it looks up each method anew.
  ["--max-valid-polymorphic-map-count=16", "--max-valid-polymorphic-map-count=4"],
  // The workers leave no core for the collector's own threads.
  ["--no-parallel-scavenge", "--parallel-scavenge"],
  // Optimizing a grammar is wasted if only a few files use it.
  ["--wasm-tiering-budget=100000000", `--wasm-tiering-budget=${DEFAULT_TIERING_BUDGET}`],
];

/** Work on no more than this is over before optimized code has paid for its making. */
const LITTLE = { files: 10, bytes: 200_000 };

export const withThriftyEngine = <Result>(work: () => Promise<Result>) => withFlags(FLAGS, work);

export const optimizedIfMuch = <Result>(files: number, bytes: number, work: () => Promise<Result>) =>
  withFlags(files > LITTLE.files || bytes > LITTLE.bytes ? [] : [["--no-opt", "--opt"]], work);

/** The flags hold for the whole process and its workers, so they are put back when the work ends. */
async function withFlags<Result>(flags: Flag[], work: () => Promise<Result>): Promise<Result> {
  for (const [thrifty] of flags) setFlagsFromString(thrifty);
  try {
    return await work();
  } finally {
    for (const [, usual] of flags) setFlagsFromString(usual);
  }
}

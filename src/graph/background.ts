import { setTimeout as sleep } from "node:timers/promises";
import type { Tree } from "../workspace/tree.js";
import { openGraph, type RefreshOptions } from "./graph.js";

/** A long refresh is waited for until this long after it began, in case the machine is fast. */
const PATIENCE_MS = 1500;

/** A refresh that goes on while its process does other work. No promise of it fails: the next refresh reports the cause. */
interface Pass {
  holders: Set<Pick<RefreshOptions, "onProgress">>;
  controller: AbortController;
  /** Settles when waiting any longer would hold the user up. */
  briefly: Promise<void>;
  /** Settles when symbols and words can be searched. */
  words: Promise<void>;
  edges: Promise<void>;
}

/** By root. A chat and its runs share one pass, and all of them can tell how far it is. */
const passes = new Map<string, Pass>();

export type Background = ReturnType<typeof indexInBackground>;

/** Starts a refresh, or joins the one under way. It stops when all have let go of it, and keeps what it has read. */
export function indexInBackground(tree: Tree, { signal, onProgress }: RefreshOptions = {}) {
  const pass = passes.get(tree.root) ?? startPass(tree);
  const holder: Pick<RefreshOptions, "onProgress"> = {};
  pass.holders.add(holder);
  const isOver = () => passes.get(tree.root) !== pass;
  return {
    isOver,
    /** Progress is shown only to one who waits. */
    async wait(until: "briefly" | "words" | "edges"): Promise<void> {
      signal?.throwIfAborted();
      holder.onProgress = onProgress;
      let stop = () => {};
      await new Promise<void>((resolve) => {
        stop = resolve;
        signal?.addEventListener("abort", stop);
        void pass[until].then(resolve);
      });
      signal?.removeEventListener("abort", stop);
      holder.onProgress = undefined;
      signal?.throwIfAborted();
    },
    async release(): Promise<void> {
      pass.holders.delete(holder);
      if (pass.holders.size > 0) return;
      pass.controller.abort();
      await pass.edges;
    },
  };
}

function startPass(tree: Tree): Pass {
  const [holders, controller, graph] = [new Set<RefreshOptions>(), new AbortController(), openGraph(tree)];
  const [isLong, hasWords] = [milestone(), milestone()];
  const edges = graph
    .refresh({
      signal: controller.signal,
      onLong: isLong.reach,
      onWords: hasWords.reach,
      onProgress(...progress) {
        for (const holder of holders) holder.onProgress?.(...progress);
      },
    })
    .catch(() => {})
    .then(() => {
      passes.delete(tree.root);
      graph.close();
    });
  const patience = Promise.all([isLong.reached, sleep(PATIENCE_MS, undefined, { ref: false })]).then(() => {});
  const [briefly, words] = [Promise.race([edges, patience]), Promise.race([edges, hasWords.reached])];
  const pass = { holders, controller, briefly, words, edges };
  passes.set(tree.root, pass);
  return pass;
}

function milestone() {
  let reach = () => {};
  const reached = new Promise<void>((resolve) => {
    reach = resolve;
  });
  return { reach, reached };
}

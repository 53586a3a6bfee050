import type { Model } from "../model/model.js";

const TINY_BILLIONS = 3;
const LARGE_BILLIONS = 10;

/** Asked to rewrite, a model this small mostly returns its input. One of unknown size is taken to be larger. */
export function isTiny({ parameters }: Model): boolean {
  return parameters !== undefined && parameters <= TINY_BILLIONS;
}

/** A model this large finds its own way, and a bug that spans functions needs that. One of unknown size may not. */
export function isLarge({ parameters = 0 }: Model): boolean {
  return parameters > LARGE_BILLIONS;
}

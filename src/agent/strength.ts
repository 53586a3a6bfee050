import type { Model } from "../model/model.js";

const TINY_BILLIONS = 3;

/** Asked to rewrite, a model this small mostly returns its input. One of unknown size is taken to be larger. */
export function isTiny({ parameters }: Model): boolean {
  return parameters !== undefined && parameters <= TINY_BILLIONS;
}

import type { Expression } from "../expression.js";
import type { Scene } from "../linking/scene.js";
import { textOf } from "../linking/texts.js";
import { methodOf, ofCalls, option, request } from "./framework.js";

const FETCH = /^((window|globalThis|self|undici|cross-fetch)\.)?fetch$|^(node|cross|isomorphic)-(un)?fetch$/;

/** GET, unless the options name another method or cannot be read in full. */
export function methodInOptions(scene: Scene, options: Expression | undefined): string | undefined {
  const method = option(scene, options, "method");
  if (method) return methodOf(scene, method);
  return !options || (scene.result(options).kind === "record" && !option(scene, options, "...")) ? "GET" : undefined;
}

export const fetchCalls = ofCalls(({ callee, args: [url, options] }, scene) =>
  FETCH.test(scene.dotted(scene.value(callee))) ? request(methodInOptions(scene, options), textOf(scene, url)) : [],
);

import { HOLE } from "./texts.js";

export interface Pattern {
  matches(path: string): boolean;
  /** One digit for each segment. Of two routes that fit, the one whose rank sorts last is the more specific. */
  rank: string;
  hasLiteral: boolean;
}

const PARAMETER = /\{(?:[^{}]|\{[^{}]*\})*\}|<[^>]*>|\[+[^\]]*\]+|:\w+(?:\([^)]*\))?[?*+]?|\*+\w*/g;
const REST = /^[{[]*(\*|\.\.\.)|\.\.\.\}$|^<path:|:path\}$|^:.*[*+]$/;
const OPTIONAL = /^:.*\?$|\?\}$|^\{\w+=/;
const NUMBER = /^<int:|:(int|long)\b|\\d\+|\[0-9\]\+/;

/** What each kind of parameter is replaced by, so that no slash inside one splits a segment. */
const Mark = { rest: "\ue000", optional: "\ue001", number: "\ue002", any: "\ue003" } as const;
const MARKS = /[\ue000-\ue003\ufffc]/g;

/** Joins parts of a path with single slashes. */
export const joinPaths = (...parts: string[]) => `/${parts.filter(Boolean).join("/")}`.replace(/\/{2,}/g, "/");

/** Reads a route in the spelling of any framework: `:id`, `{id}`, `<int:id>`, `[id]`, `*rest` and their kin. */
export function patternOf(route: string): Pattern {
  const segments = route.replace("{$}", "").replace(PARAMETER, markOf).split("/").filter(Boolean);
  let compiled: RegExp | undefined;
  return {
    matches(path) {
      compiled ??= new RegExp(`^${segments.map(sourceOf).join("")}$`, "i");
      return compiled.test(path);
    },
    rank: `${segments.map(rankOf).join("")}2`,
    hasLiteral: segments.length === 0 || segments.some((segment) => segment.replace(MARKS, "") !== ""),
  };
}

function markOf(parameter: string): string {
  if (REST.test(parameter)) return Mark.rest;
  if (OPTIONAL.test(parameter)) return Mark.optional;
  return NUMBER.test(parameter) ? Mark.number : Mark.any;
}

/** A hole in a route is a prefix that could not be read. */
function sourceOf(segment: string): string {
  if (segment === Mark.rest || segment === HOLE) return "(?:/.*)?";
  if (segment === Mark.optional) return "(?:/[^/]+)?";
  const literal = segment.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return `/${literal.replace(MARKS, (mark) => (mark === Mark.number ? `[\\d${HOLE}]+` : mark === Mark.rest ? ".*" : "[^/]+"))}`;
}

function rankOf(segment: string): number {
  if (segment.includes(Mark.rest) || segment === HOLE) return 0;
  if (segment === Mark.optional) return 1;
  if (segment === Mark.any) return 3;
  return segment.search(MARKS) < 0 ? 5 : 4;
}

export interface Url {
  /** Empty if the URL has none, and a hole if it starts with something unknown. */
  host: string;
  port: string | undefined;
  /** With no slash at its end, so the root is empty. */
  path: string;
}

/** Undefined if too little of the path is known to tell one route from another. */
export function parseUrl(text: string): Url | undefined {
  const bare = text.replace(/[?#].*/s, "").replace(/\ufffc+/g, HOLE);
  const [, authority, unknown, rest = ""] =
    /^(?:(?:https?:|\ufffc:?)?\/\/(?!\/)([^/]+)|(\ufffc(?::[\d\ufffc]+)?))?(.*)$/s.exec(bare) ?? [];
  const [, host = "", port] = /^(?:.*@)?(.*?)(?::([\d\ufffc]+))?$/.exec(authority ?? unknown ?? "") ?? [];
  const path = joinPaths(rest).replace(/\/$/, "");
  const isKnown = path === "" ? rest !== "" || (host !== "" && !bare.endsWith(HOLE)) : /[^/\ufffc]/.test(path);
  return isKnown && !/^\w+:/.test(rest) ? { host, port, path } : undefined;
}

const PRIVATE_HOST =
  /^[^.]*$|^(127|10|0|192\.168|172\.(1[6-9]|2\d|3[01]))\.|\.(local|localhost|internal|svc|test|lan|consul|default|\ufffc)$/i;

export const isExternal = ({ host }: Url) => !PRIVATE_HOST.test(host);

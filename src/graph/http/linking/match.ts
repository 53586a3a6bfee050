import { folderOf } from "../../languages/folders.js";
import type { Request } from "../frameworks/framework.js";
import { isExternal, parseUrl, patternOf, type Url } from "./paths.js";
import type { Endpoint } from "./routes.js";
import { addressed, best, contradicts, type Service } from "./services.js";
import { HOLE } from "./texts.js";

export interface Caller {
  path: string;
  project: string;
}

export interface Match {
  endpoint: Endpoint;
  guessed: boolean;
}

/** With more handlers than this, a guess is more often wrong than useful. */
const MAX_GUESSES = 3;

/** The handlers that a request reaches. None if several services fit and nothing tells them apart. */
export function matchesOf(request: Request, caller: Caller, services: Service[]): Match[] {
  const url = parseUrl(request.url.text);
  if (!url || isExternal(url)) return [];
  const named = request.test
    ? tested(request.test, caller, services)
    : addressed(services, url, url.host ? request.url.labels : []);

  for (const { fits, isGuess } of readingsOf(url, named?.length === 1)) {
    const fitting = (named ?? services).flatMap((service) => {
      const endpoints = service.endpoints.filter((endpoint) => accepts(endpoint, request) && fits(endpoint));
      return endpoints.length > 0 ? [{ service, endpoints }] : [];
    });
    if (fitting.length === 0) continue;
    // A path with no host goes to the server that the page came from.
    const [only, other] =
      fitting.length > 1 && !url.host ? fitting.filter(({ service }) => service.project === caller.project) : fitting;
    if (!only || other) return [];
    const endpoints = mostSpecific(only.endpoints);
    const handlers = new Set(endpoints.map(({ handler }) => handler)).size;
    const guessed =
      isGuess || handlers > 1 || (request.test ? (named ?? services).length > 1 : contradicts(url, only.service));
    return handlers > MAX_GUESSES
      ? []
      : endpoints.map((endpoint) => ({ endpoint, guessed: guessed || endpoint.route.includes(HOLE) }));
  }
  return [];
}

/** A test client runs the application that it was given, or else the nearest. */
function tested({ router }: NonNullable<Request["test"]>, caller: Caller, services: Service[]): Service[] | undefined {
  const given =
    router === undefined
      ? []
      : services.filter(({ endpoints }) => endpoints.some(({ routers }) => routers.includes(router)));
  if (given.length > 0) return given;
  const parts = folderOf(caller.path).split("/");
  const nearest = best(services, ({ folder }) => {
    const theirs = folder.split("/");
    const apart = theirs.findIndex((part, at) => part !== parts[at]);
    return apart < 0 ? theirs.length : apart;
  });
  return nearest.length > 0 ? nearest : undefined;
}

const accepts = (endpoint: Endpoint, { method }: Request) => !endpoint.method || !method || endpoint.method === method;

/** The ways to read a URL, the surest first. */
function readingsOf(
  { host, path }: Url,
  isServiceKnown: boolean,
): { fits(endpoint: Endpoint): boolean; isGuess: boolean }[] {
  const exactly =
    (path: string) =>
    ({ pattern }: Endpoint) =>
      pattern.hasLiteral && pattern.matches(path);
  const readings = [{ fits: exactly(path), isGuess: false }];
  // What is appended to a word is most often a query string.
  if (/[^/]\ufffc$/.test(path)) readings.push({ fits: exactly(path.slice(0, -1)), isGuess: false });
  // A route that is all parameters fits anything, so it counts only in a service that was named.
  if (isServiceKnown || path === "")
    readings.push({
      fits: ({ pattern }) => !pattern.rank.startsWith("0") === (path !== "") && pattern.matches(path),
      isGuess: false,
    });
  if (host === HOLE) readings.push({ fits: (endpoint) => endsWith(endpoint, path), isGuess: true });
  return readings;
}

/** An unknown base may hold the first segments of the route, as in `https://host/api/v1`. */
function endsWith({ route }: Endpoint, path: string): boolean {
  const [prefix] = /^(\/(api|rest|v\d+))+(?=\/)/i.exec(route) ?? [];
  if (!prefix || path === "") return false;
  return [...prefix.matchAll(/\/\w+/g)].some((segment) => {
    const pattern = patternOf(route.slice(segment.index + segment[0].length));
    return pattern.hasLiteral && pattern.matches(path);
  });
}

/** A literal beats a parameter, from the left; then a route for the very method beats one for any. */
function mostSpecific(endpoints: Endpoint[]): Endpoint[] {
  const rankOf = ({ pattern, method }: Endpoint) => `${pattern.rank} ${Number(method !== undefined)}`;
  const top = endpoints.map(rankOf).sort().at(-1);
  return endpoints.filter((endpoint) => rankOf(endpoint) === top);
}

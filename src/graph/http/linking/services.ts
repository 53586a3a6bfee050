import { folderOf } from "../../languages/folders.js";
import type { Port } from "../frameworks/framework.js";
import type { Url } from "./paths.js";
import { identityOf, projectOf } from "./projects.js";
import type { Endpoint } from "./routes.js";
import type { Index } from "./scene.js";
import { HOLE } from "./texts.js";

/** An application, or those of a project's routes that were not seen to belong to one. */
export interface Service {
  project: string;
  folder: string;
  words: Set<string>;
  ports: Set<string>;
  endpoints: Endpoint[];
}

/** Words that tell no service from another. */
const COMMON = new Set(
  `api app application base url uri endpoint host localhost port service svc server src main index cmd internal package
   http client env default local cluster public next vite react get string config setting route router path`.split(
    /\s+/,
  ),
);

export function servicesOf(index: Index, endpoints: Endpoint[], ports: Port[]): Service[] {
  const services = new Map<string, Service>();
  const serviceAt = (home: string, project: string, folder: string): Service => {
    const identity = identityOf(index, project);
    const own = ports.filter(({ path }) => path === home);
    const heard = own.length > 0 ? own : ports.filter(({ path }) => projectOf(index, path) === project);
    return {
      project,
      folder,
      words: new Set([home.replace(/\.\w+$/, ""), ...identity.names].flatMap(wordsOf)),
      ports: new Set([...heard.map(({ port }) => port), ...identity.ports]),
      endpoints: [],
    };
  };
  for (const endpoint of endpoints) {
    const { path, isApplication } = endpoint.root;
    const project = projectOf(index, path);
    const home = isApplication ? path : project;
    const service = services.get(home) ?? serviceAt(home, project, isApplication ? folderOf(path) : project);
    services.set(home, service);
    service.endpoints.push(endpoint);
  }
  return [...services.values()];
}

function wordsOf(name: string): string[] {
  const words = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  return words.map((word) => word.toLowerCase().replace(/(?<=...)s$/, "")).filter((word) => !COMMON.has(word));
}

/** Those with the highest score, or none if no score is above zero. */
export function best<Item>(items: Item[], scoreOf: (item: Item) => number): Item[] {
  const scores = items.map(scoreOf);
  const top = scores.reduce((most, score) => Math.max(most, score), 0);
  return top > 0 ? items.filter((_, at) => scores[at] === top) : [];
}

/** The services that a URL's host, its port and the names of its constants point to, if they point to any. */
export function addressed(services: Service[], { host, port }: Url, labels: string[]): Service[] | undefined {
  const byName = (name: string) => {
    const words = wordsOf(name);
    return (service: Service) => words.filter((word) => service.words.has(word)).length;
  };
  const clues = [byName(host), (service: Service) => Number(service.ports.has(port ?? "")), ...labels.map(byName)];
  let chosen: Service[] | undefined;
  for (const clue of clues) {
    const fitting = best(chosen ?? services, clue);
    if (fitting.length > 0) chosen = fitting;
  }
  return chosen;
}

/** Whether the URL names a host or port that this service is not known by, as one behind a proxy would. */
export function contradicts({ host, port }: Url, service: Service): boolean {
  const words = host.includes(HOLE) ? [] : wordsOf(host);
  if (words.some((word) => service.words.has(word)) || service.ports.has(port ?? "")) return false;
  return words.length > 0 || (service.ports.size > 0 && /^\d+$/.test(port ?? ""));
}

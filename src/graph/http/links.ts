import { entryFor } from "../languages/table.js";
import type { HttpLink } from "../symbol.js";
import type { Site } from "./expression.js";
import type { Finding } from "./frameworks/framework.js";
import { matchesOf } from "./linking/match.js";
import { projectOf } from "./linking/projects.js";
import { endpointsOf } from "./linking/routes.js";
import { type Index, Scene } from "./linking/scene.js";
import { servicesOf } from "./linking/services.js";
import { HOLE } from "./linking/texts.js";
import { FRAMEWORKS } from "./table.js";

export interface LoadingIndex extends Index {
  /** Reads the definitions that were asked for in vain, and says whether there were any. */
  loadMissing(): Promise<boolean>;
}

type Found = Finding & { at: { path: string; line: number } };

/** All the links in a tree. `files` is sorted by path, so the order in which they were indexed does not show. */
export async function findLinks(files: { path: string; sites: Site[] }[], index: LoadingIndex): Promise<HttpLink[]> {
  const found: Found[] = [];
  for (const { path, sites } of files) for (const finding of await findingsIn(path, sites, index)) found.push(finding);
  const all = <Kind extends Finding["kind"]>(kind: Kind) =>
    found.filter((finding): finding is Extract<Found, { kind: Kind }> => finding.kind === kind);
  const services = servicesOf(index, endpointsOf(all("route"), all("mount")), all("port"));

  const links = new Map<string, HttpLink>();
  for (const request of all("request")) {
    const { path, line } = request.at;
    for (const { endpoint, guessed } of matchesOf(request, { path, project: projectOf(index, path) }, services)) {
      const source = index.symbolAround({ path, startLine: line, endLine: line });
      if (source === undefined) continue;
      const method = request.method ?? endpoint.method ?? "ANY";
      const link = { source, target: endpoint.handler, guessed, method, route: endpoint.route.replaceAll(HOLE, "…") };
      const key = [source, link.target, method, link.route].join(" ");
      if (!guessed || !links.has(key)) links.set(key, link);
    }
  }
  return [...links.values()];
}

async function findingsIn(path: string, sites: Site[], index: LoadingIndex): Promise<Found[]> {
  const language = await entryFor(path)?.load();
  const found: Found[] = [];
  for (const entry of FRAMEWORKS) {
    const own = sites.filter(({ framework }) => framework === entry.name);
    if (!language || own.length === 0) continue;
    const read = await entry.load();
    for (const site of own) {
      let findings: Finding[];
      do findings = read(site, new Scene(path, index, language));
      while (await index.loadMissing());
      for (const finding of findings) found.push({ ...finding, at: { path, line: site.line } });
    }
  }
  return found;
}

import { cacheFolder } from "../../settings/folders.js";
import { CATALOG, shortlist } from "./catalog.js";
import { inspectMachine, type Machine } from "./machine.js";
import { locateRuntime, type Runtime } from "./runtime.js";
import { isReady, locateSource, type Source } from "./weights.js";

export interface LocalPlan {
  source: Source;
  runtime: Runtime;
  /** The model needs neither a download nor a conversion. */
  cached: boolean;
  /** What opening would fetch and where to, in words. Undefined if it needs no network. */
  toFetch: string | undefined;
}

/** What opening `local/NAME`, or the default model, would take. It fetches and changes nothing. */
export function planLocal(name?: string): LocalPlan {
  const machine = inspectMachine();
  const source = locateSource(name ?? (defaultModels(machine)[0] as string));
  const runtime = locateRuntime(machine);
  const cached = isReady(source);
  const missing: string[] = [];
  if (source.kind === "hub" && !cached) {
    const size = CATALOG.find((listed) => listed.name === source.name)?.downloadGb;
    missing.push(size ? `${source.name} (${size} GB)` : source.name);
  }
  if (!runtime.cached) missing.push("llama.cpp (node-llama-cpp, from npm)");
  const toFetch = missing.length > 0 ? `${missing.join(" and ")} into ${cacheFolder()}` : undefined;
  return { source, runtime, cached, toFetch };
}

/** Never empty. */
export function defaultModels(machine: Machine): string[] {
  return shortlist(machine, (name) => isReady(locateSource(name)));
}

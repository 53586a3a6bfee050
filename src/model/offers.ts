import type { Settings } from "../settings/schema.js";
import { findServers } from "./discovery.js";
import { planLocal } from "./local/plan.js";

export interface Offer {
  model: string;
  baseUrl?: string;
  hint: string;
}

/** The models to choose from, best first: the servers' coding models, the one that Keyhole can run itself, the servers' others. */
export async function offeredModels(settings: Settings, signal?: AbortSignal): Promise<[Offer, ...Offer[]]> {
  const servers = await findServers(settings, undefined, signal);
  const served = servers.flatMap(({ kind, baseUrl, models }) =>
    models.map(({ name, isForCode }) => ({ model: `${kind}/${name}`, baseUrl, hint: `at ${baseUrl}`, isForCode })),
  );
  const { source, toFetch } = planLocal();
  const own = { model: `local/${source.name}`, hint: toFetch ? `in process; will fetch ${toFetch}` : "in process" };
  const isApt = ({ isForCode }: { isForCode: boolean }) => settings.baseUrl !== undefined || isForCode;
  const [best = own, ...rest] = [...served.filter(isApt), own, ...served.filter((offer) => !isApt(offer))];
  return [best, ...rest];
}

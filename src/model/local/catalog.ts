import listed from "./catalog.json" with { type: "json" };
import { type Machine, MEMORY_SHARE } from "./machine.js";

export interface Listed {
  name: string;
  downloadGb: number;
  /** Weights and a window's worth of state. */
  memoryGb: number;
  /** With fewer cores and no GPU, reading one prompt takes minutes. */
  cores: number;
}

/** Best first. All are under the Apache License. */
export const CATALOG: Listed[] = listed;

/** The models to offer in turn: those that fit, cached ones first. The two smallest are always among them. */
export function shortlist(machine: Machine, isCached: (name: string) => boolean): string[] {
  const fits = ({ memoryGb, cores }: Listed) =>
    cores === 1 ||
    memoryGb * 1e9 <= (machine.gpu?.memoryBytes ?? 0) ||
    (memoryGb * 1e9 <= machine.memoryBytes * MEMORY_SHARE && cores <= machine.cores);
  const names = CATALOG.filter(fits).map(({ name }) => name);
  return [...names.filter(isCached), ...names.filter((name) => !isCached(name))];
}

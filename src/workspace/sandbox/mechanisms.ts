import { landlock } from "./landlock.js";
import type { Mechanism } from "./mechanism.js";
import { namespaces } from "./namespaces.js";
import { seatbelt } from "./seatbelt.js";

/** The best first. */
const MECHANISMS = [namespaces, landlock, seatbelt];

export type Choice = { mechanism: Mechanism } | { mechanism?: undefined; whyNone: string };

let chosen: Choice | undefined;

/** The best mechanism that works on this machine. */
export function chooseMechanism(): Choice {
  chosen ??= firstThatWorks(MECHANISMS.filter(({ platform }) => platform === process.platform));
  return chosen;
}

function firstThatWorks(mechanisms: Mechanism[]): Choice {
  const faults: string[] = [];
  for (const mechanism of mechanisms) {
    const fault = mechanism.probe();
    if (fault === undefined) return { mechanism };
    faults.push(`${mechanism.name}: ${fault}`);
  }
  return { whyNone: faults.join("; ") || "it needs Linux, macOS or WSL 2" };
}

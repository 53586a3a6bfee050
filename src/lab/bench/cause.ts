import { entriesOf, passageLabel } from "../../memory/log.js";
import { repairStepIn } from "../../repair/steps.js";
import type { LoggedEvent } from "../run-events.js";
import { type Lines, linesChangedBy, overlap, type Place } from "./places.js";
import type { Cause } from "./row.js";

interface Failed {
  status: string;
  timedOut: boolean;
  events: LoggedEvent[];
  /** None if it is not known where the fix belongs. Then no place is a wrong one. */
  places: Place[];
}

/** The main reason why a run did not solve its task, going by how far it came. */
export function causeOf({ status, timedOut, events, places }: Failed): Cause {
  if (status === "verified") return "only fits the tests";
  const isRight = (lines: Lines) => places.length === 0 || places.some((place) => overlap(place, lines));
  const results = events.flatMap((event) => (event.type === "step" ? [event.result] : []));
  const tries = results.map(repairStepIn).filter((step) => step?.move === "try");
  const edited = events.flatMap((event) => (event.type === "edit" ? linesChangedBy(event.patch) : []));
  const triesAtFault = tries.filter(({ candidate }) => isRight(candidate.suspect));
  if (edited.some(isRight)) return "wrong fix";
  if (triesAtFault.length > 0) {
    return triesAtFault.every(({ outcome }) => outcome === "refused") ? "unusable reply" : "wrong fix";
  }

  const lastMove = events.findLast((event) => event.type === "move");
  if (timedOut && places.some(({ label }) => label && label === lastMove?.suspect)) return "out of time";
  const slips = entriesOf(results, "reply").filter(({ slip }) => slip).length;
  const calls = entriesOf(results, "result");
  if (2 * (slips + calls.filter(({ isError }) => isError).length) > slips + calls.length) return "unusable reply";
  if (edited.length > 0 || tries.length > 0) return "wrong place";
  return timedOut ? "out of time" : hasSeenFault(events, places) ? "unusable reply" : "wrong place";
}

function hasSeenFault(events: LoggedEvent[], places: Place[]): boolean {
  const seen = events.flatMap((event) => {
    if (event.type === "move") return event.suspect ?? [];
    const passages = event.type === "step" && event.result.type === "result" ? event.result.passages : [];
    return passages?.map(passageLabel) ?? [];
  });
  return places.length === 0 || places.some(({ label, path }) => seen.some((one) => one === label || one === path));
}

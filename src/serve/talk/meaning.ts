import type { RunReport } from "../../agent/events.js";

const MEANINGS: Record<RunReport["status"], string> = {
  verified: "tests prove the change, and nothing else broke.",
  answered: "nothing was changed.",
  unverified: "changed, but nothing proves it. Read the diff.",
  stopped: "the work so far is kept.",
  failed: "the tree is as it was.",
  interrupted: "finished steps are kept.",
};

/** A run's status in words. `how` has the user's ways to go on with it, and to see its diff. */
export function meaningOf(
  { status, route, reason, patch, candidates, proof }: RunReport,
  how: { goOn: string; diff: string },
): string {
  if (status === "verified" && route === "refactor") return "the same tests pass, and no use was left behind.";
  const isOpen = status === "stopped" || status === "interrupted";
  if (isOpen && patch !== undefined) return "the work is not finished.";
  const advice = isOpen
    ? `${how.goOn} goes on.`
    : status === "failed" && candidates > 0 && `${how.diff} shows the best attempt.`;
  // The proof is shown next, with its own gaps.
  const isNews = status !== "interrupted" && !proof?.missing.includes(reason ?? "");
  return [MEANINGS[status], isNews && reason?.split("\n", 1)[0], advice].filter(Boolean).join(" ");
}

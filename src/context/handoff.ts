import { someOf } from "../lists.js";
import { type EntryOf, entriesOf, type Handoff, type Log, planOf, since } from "../memory/log.js";
import { estimateTokens } from "../model/estimate.js";
import { fitting, oneLine } from "./clip.js";

const TOKENS = { fact: 70, call: 36, outcome: 40, next: 40, goal: 40, titles: 12 };
const MOST_FACTS = 6;
/** A sentence that only announces a step is told better by that step's result. */
const INTENTION =
  /^(now,? |next,? |first,? |so |ok(ay)?,? |good[.,!] )*(let me|let's|i('ll| will| need| should| want to| can now))\b/i;
const RESTATES_TASK = /^the (user|task|issue description) /i;
const CONCLUSION =
  /\b(because|cause[sd]?|the (issue|problem|bug|fix) is|should|instead|pre-existing|unrelated|confirm\w*|found|so that|must)\b/gi;
const CODE_NAME = /`[^`]+`|\w+[_.]\w+/g;
const LOOKS = ["open", "search", "grep", "callers", "callees", "path", "impact", "history", "recall", "diff", "skill"];
/** These have a section of their own in the prompt. */
const KEPT_ELSEWHERE = ["plan", "todo", "tick", "decision", "note"];

/** What the episode that is ending leaves for later ones, made from the model's own words and its calls. */
export function handoffOf(log: Log, task: string): Handoff {
  const episode = since(log, "reset");
  const results = entriesOf(episode, "result").filter(({ verb }) => !KEPT_ELSEWHERE.includes(verb));
  const replies = entriesOf(episode, "reply");
  const facts = replies.flatMap((reply) => conclusionOf(reply) || []);
  const best = new Set(facts.toSorted((a, b) => tellingness(b) - tellingness(a)).slice(0, MOST_FACTS));
  return {
    goal: oneLine(planOf(log).find(({ done }) => !done)?.text ?? task, TOKENS.goal),
    done: [...new Set(results.flatMap(({ changed = [] }) => changed))],
    learned: [...new Set(facts.filter((fact) => best.has(fact)))],
    tried: [...new Set(results.filter((result) => !result.changed || result.verb === "run").map(triedLine))],
    next: oneLine(sentencesOf(replies.at(-1)).findLast((sentence) => INTENTION.test(sentence)) ?? "", TOKENS.next),
  };
}

/** With the model's own notes, where it was asked for them, in place of what was gathered from its words. */
export function withNotes(handoff: Handoff, notes = ""): Handoff {
  const [facts = "", next = handoff.next] = notes.split(/^\W*next:\W*/im);
  const learned = facts.split("\n").flatMap((line) => line.replace(/^\s*[-*]\s+/, "").trim() || []);
  return learned.length > 0 ? { ...handoff, learned, next: next.trim() } : handoff;
}

function sentencesOf(reply: EntryOf<"reply"> | undefined): string[] {
  // In the text encoding the reply is mostly its action lines.
  const said = reply?.encoding === "native" || reply?.calls.length === 0 ? reply.text.trim() : "";
  const prose = (said.length > 80 ? said : `${reply?.reasoning ?? ""}\n${said}`).replace(/```[\s\S]*?(```|$)/g, "\n");
  return prose.split(/(?<=[.!?。])\s+|\n+/).flatMap((sentence) => sentence.trim() || []);
}

/** The most telling sentences of a reply, in their order. */
function conclusionOf(reply: EntryOf<"reply">): string {
  const sentences = sentencesOf(reply).filter(
    (one) => !INTENTION.test(one) && !RESTATES_TASK.test(one) && !/[?:]$/.test(one),
  );
  // Reasoning corrects itself as it goes, so of two sentences that tell as much the later is the truer.
  const ranked = sentences.toReversed().sort((a, b) => tellingness(b) - tellingness(a));
  const best = new Set(
    fitting(
      ranked.filter((one) => tellingness(one) > 0),
      TOKENS.fact,
    ),
  );
  return sentences.filter((one) => best.delete(one)).join(" ");
}

function tellingness(text: string): number {
  const count = (pattern: RegExp, most: number) => Math.min(most, text.match(pattern)?.length ?? 0);
  return 2 * count(CONCLUSION, 2) + count(CODE_NAME, 2) + (text.length > 60 ? 1 : 0);
}

/** A call and how it came out. Of a command that is its end, which is where programs say so. */
function triedLine({ verb, argument, text, isError, passages = [] }: EntryOf<"result">): string {
  const call = oneLine(`${verb === "open" ? "read" : verb} ${argument.replace(/^cd \S+ && /, "")}`, TOKENS.call);
  const lines = text.split("\n").filter((line) => /[\p{L}\p{N}]/u.test(line) && !/^\s*\[(Shortened|…)/.test(line));
  if (verb === "open" && !isError) return call;
  const files = new Set(passages.flatMap(({ path, by }) => (by === "frame" || by === "edit" ? [] : path)));
  if (files.size > 0) return `${call} → lines of ${someOf([...files], 3)}`;
  const ending = isError || LOOKS.includes(verb) ? lines : fitting(lines.slice(-3).reverse(), TOKENS.outcome).reverse();
  return `${call} → ${oneLine((ending.length > 0 ? ending : lines.slice(-1)).join(" | "), TOKENS.outcome)}`;
}

/**
 * The work so far, in a budget that does not grow with it. The latest handoff has the first claim to the room, and
 * each one before it half as much, so that of the oldest only the most telling facts stay.
 */
export function showHandoffs(handoffs: readonly Handoff[], budget: number): string {
  const latest = handoffs.at(-1);
  if (!latest) return "";
  const lines = handoffs.flatMap(({ learned, tried }, at) => {
    const age = handoffs.length - 1 - at;
    const editedSince = handoffs
      .slice(at)
      .flatMap(({ done }) => done.map((label) => label.replace(/^.*[:./](?=\w+$)/, "")));
    const isOutdated = (fact: string) => editedSince.some((name) => name.length > 3 && fact.includes(name));
    const isLook = (line: string) => /^(read|search) /.test(line) && !line.includes(" → ");
    return [
      ...learned.map((fact) => ({
        field: "learned",
        text: isOutdated(fact) ? `${fact} (That code has been edited: trust it as shown.)` : fact,
        worth: (1 + tellingness(fact)) / (2 + age),
      })),
      ...tried.map((text, step) => ({
        field: "tried",
        text,
        worth: ((isLook(text) ? 1 : 2.5) + step / 100) / (1 + age),
      })),
    ];
  });
  const done = [...new Set(handoffs.flatMap(({ done }) => done).reverse())];
  const frame = [done.length > 0 && `Changed: ${someOf(done, 8)}`, latest.next && `Next: ${latest.next}`];
  const wanted = [...new Set(lines.toSorted((a, b) => b.worth - a.worth).map(({ text }) => `- ${text}`))];
  const kept = new Set(fitting(wanted, budget - TOKENS.titles - estimateTokens(frame.filter(Boolean).join("\n"))));
  const list = (field: string, title: string) => {
    const shown = lines.filter((line) => line.field === field && kept.delete(`- ${line.text}`));
    return shown.length > 0 && [title, ...shown.map(({ text }) => `- ${text}`)].join("\n");
  };
  const [changed, next] = frame;
  return [list("learned", "You concluded, oldest first:"), list("tried", "You already ran:"), changed, next]
    .filter(Boolean)
    .join("\n");
}

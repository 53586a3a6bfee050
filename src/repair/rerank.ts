import { condense } from "../context/condense.js";
import { textOf } from "../context/excerpt.js";
import { showSuspect } from "../context/suspect.js";
import { measure, paragraphs } from "../context/wording.js";
import { type ParsedSymbol, symbolLabel } from "../graph/symbol.js";
import { estimateTokens } from "../model/estimate.js";
import type { Query } from "../search/query.js";
import { readLines } from "../workspace/files.js";
import type { RepairContext } from "./attempt.js";

export const CHOICE_INSTRUCTIONS = `You are given a task and numbered pieces of code from a large repository.

Reply with the numbers of the pieces that must change to do the task, the likeliest first, at most three. Write nothing else.`;

const MOST_CHOICES = 8;
const MOST_PROMPT_TOKENS = 2400;
const REPLY_TOKENS = 24;
const SHARES = { task: 0.3, choices: 0.5 };

/** Lets the model choose among the best few. Its choices come first; a reply that names none changes nothing. */
export async function rerank<Symbol extends ParsedSymbol>(
  { graph, model, ask }: Pick<RepairContext, "graph" | "model" | "ask">,
  query: Query,
  ranked: readonly Symbol[],
): Promise<Symbol[]> {
  const offered = ranked.slice(0, MOST_CHOICES);
  if (offered.length < 2) return [...ranked];
  const room = Math.min(MOST_PROMPT_TOKENS, model.window - estimateTokens(CHOICE_INSTRUCTIONS) - REPLY_TOKENS);
  const choices = offered.map((symbol, at) => {
    const label = symbolLabel(symbol);
    const budget = (room * SHARES.choices) / offered.length - estimateTokens(label);
    const { lines } = showSuspect(readLines(graph.tree, symbol.path), { ...symbol, ran: [] }, query, budget);
    return `${at + 1}. ${label}\n${textOf(lines)}`;
  });
  const task = condense([query.task, query.failures?.[0]?.message ?? ""].join("\n").trim(), room * SHARES.task);
  const code = paragraphs(...choices);

  const reply = await ask({
    messages: [
      { role: "system", content: CHOICE_INSTRUCTIONS },
      { role: "user", content: paragraphs(`Task: ${task}`, code, "Which must change?") },
    ],
    sections: measure({ instructions: CHOICE_INSTRUCTIONS, task, code }),
    replyTokens: { least: 1, most: REPLY_TOKENS },
    temperature: 0,
  });
  const [answer = ""] = /\b\d+\b(\W+(and\W+)?\d+\b)*/.exec(reply?.text ?? "") ?? [];
  const chosen = (answer.match(/\d+/g) ?? []).flatMap((number) => offered[Number(number) - 1] ?? []);
  return [...new Set([...chosen, ...ranked])];
}

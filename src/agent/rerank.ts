import { condense } from "../context/condense.js";
import { textOf } from "../context/excerpt.js";
import { showSuspect } from "../context/suspect.js";
import type { Graph } from "../graph/graph.js";
import { type ParsedSymbol, symbolLabel } from "../graph/symbol.js";
import { estimateTokens } from "../model/estimate.js";
import { type Message, type Model, WindowOverflow } from "../model/model.js";
import type { Query } from "../search/query.js";
import { readLines } from "../workspace/files.js";
import type { RunEvent } from "./events.js";
import { choicePrompt, INSTRUCTIONS } from "./prompts.js";

const MOST_CHOICES = 8;
const MOST_PROMPT_TOKENS = 2400;
const REPLY_TOKENS = 24;
const SHARES = { task: 0.3, choices: 0.5 };

export interface Chooser {
  graph: Graph;
  model: Model;
  signal?: AbortSignal;
  emit(event: RunEvent): void;
}

/** Lets the model choose among the best few. Its choices come first; a reply that names none changes nothing. */
export async function rerank<Symbol extends ParsedSymbol>(
  { graph, model, signal, emit }: Chooser,
  query: Query,
  ranked: readonly Symbol[],
): Promise<Symbol[]> {
  const offered = ranked.slice(0, MOST_CHOICES);
  if (offered.length < 2) return [...ranked];
  const room = Math.min(MOST_PROMPT_TOKENS, model.window - estimateTokens(INSTRUCTIONS.choose) - REPLY_TOKENS);
  const choices = offered.map((symbol) => {
    const label = symbolLabel(symbol);
    const budget = (room * SHARES.choices) / offered.length - estimateTokens(label);
    return {
      label,
      code: textOf(showSuspect(readLines(graph.tree, symbol.path), { ...symbol, ran: [] }, query, budget).lines),
    };
  });
  const task = [query.task, query.failures?.[0]?.message ?? ""].join("\n").trim();
  const messages: Message[] = [
    { role: "system", content: INSTRUCTIONS.choose },
    { role: "user", content: choicePrompt(condense(task, room * SHARES.task), choices) },
  ];

  emit({ type: "prompt", messages, tokens: await model.countTokens(messages), window: model.window });
  try {
    const reply = await model.chat({ messages, maxTokens: REPLY_TOKENS, temperature: 0, signal });
    emit({ type: "reply", ...reply });
    const [answer = ""] = /\b\d+\b(\W+(and\W+)?\d+\b)*/.exec(reply.text) ?? [];
    const chosen = (answer.match(/\d+/g) ?? []).flatMap((number) => offered[Number(number) - 1] ?? []);
    return [...new Set([...chosen, ...ranked])];
  } catch (error) {
    if (error instanceof WindowOverflow) return [...ranked];
    throw error;
  }
}

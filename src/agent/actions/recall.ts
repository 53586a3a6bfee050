import { showEntries } from "../../context/entries.js";
import { listEntries } from "../../memory/entries.js";
import { recall as recallEntries } from "../../search/recall.js";
import { type Action, TAKES } from "../action.js";
import { concernedSymbols } from "../citations.js";

export const recall: Action = {
  usage: "recall WORDS",
  purpose: "navigate",
  argument: TAKES.text,
  async perform({ run: { graph, memory, embedder }, budget }, { argument: text }) {
    const found = await recallEntries(
      graph,
      listEntries(memory),
      { text, near: concernedSymbols(graph, text) },
      embedder,
    );
    return { text: showEntries(found, budget) || "Nothing is remembered about that." };
  },
};

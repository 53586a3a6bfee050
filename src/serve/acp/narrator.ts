import type { SessionUpdate, ToolKind } from "@agentclientprotocol/sdk";
import type { RunEvent } from "../../agent/events.js";
import { headingOf } from "../../context/prompt.js";
import { symbolLabel } from "../../graph/symbol.js";
import type { LogEntry } from "../../memory/log.js";
import { repairStepIn } from "../../repair/steps.js";
import { VERBS } from "../../tools/table.js";
import { type Editor, verbatim } from "./editor.js";
import { type EditWatcher, watchEdits } from "./edits.js";
import { showTests } from "./test-cards.js";
import { showWaits } from "./wait-cards.js";

type EventOf<Type> = Extract<RunEvent, { type: Type }>;

/** Tells the editor of one turn's events as they happen. */
export interface Narrator {
  onEvent(event: RunEvent): void;
  edits: EditWatcher;
  /** The action in flight has this card already, because the user was asked about it. */
  reportOn(card: string): void;
}

const KINDS: Record<string, ToolKind> = {
  ...{ read: "read", diff: "read", skill: "read", search: "search", grep: "search", graph: "search", recall: "search" },
  ...{ edit: "edit", write: "edit", rename: "edit", delete: "edit", bash: "execute", test: "execute" },
  ...{ fetch: "fetch", mcp: "other" },
};
/** These show as a run of the tests, or as the plan. */
const SHOWN_OTHERWISE = ["test", "plan", "todo", "tick"];
const MOST_SUSPECTS_SHOWN = 5;

export function narrate(editor: Editor): Narrator {
  const edits = watchEdits(editor);
  const followers = [showWaits(editor), showTests(editor)];
  const suspectLines = new Map<string, number>();
  let window = 0;
  let asked: string | undefined;

  function showAction({ verb, argument, output, refused, locations }: EventOf<"action">): void {
    const title = headingOf({ verb, argument });
    const kind = KINDS[VERBS.get(verb)?.tool.name ?? ""] ?? "think";
    const status = refused ? "failed" : "completed";
    if (asked) {
      // A rejected edit's card keeps its diff.
      if (kind !== "edit") editor.update(asked, { status, content: verbatim(output) });
      asked = undefined;
    } else if (kind === "edit" && !refused) {
      edits.made(title);
    } else if (refused || !SHOWN_OTHERWISE.includes(verb)) {
      const places = locations.map(({ path, line }) => ({ path: editor.absolute(path), line }));
      editor.show({ title, kind, status, content: verbatim(output), locations: places });
    }
  }

  function showStep(entry: LogEntry): void {
    const result = repairStepIn(entry);
    if (entry.type !== "baseline") asked = undefined;
    if (result ? result.move !== "try" || result.outcome === "kept" : entry.type !== "baseline") edits.settle();
    if (result?.move !== "rank") return;
    for (const suspect of result.suspects) suspectLines.set(symbolLabel(suspect), suspect.startLine);
    const best = result.suspects.slice(0, MOST_SUSPECTS_SHOWN);
    const locations = best.map(({ path, startLine }) => ({ path: editor.absolute(path), line: startLine }));
    const content = verbatim(best.map(symbolLabel).join("\n"));
    editor.show({ title: "Rank the suspects", kind: "search", status: "completed", content, locations });
  }

  function showSuspect(label: string): void {
    const [path = label] = label.split("::");
    const locations = [{ path: editor.absolute(path), line: suspectLines.get(label) }];
    editor.show({ title: `Read ${label}`, kind: "read", status: "completed", locations });
  }

  function onEvent(event: RunEvent): void {
    for (const follow of followers) follow(event);
    switch (event.type) {
      case "start":
        edits.start(event.runId);
        break;
      case "move":
        if (event.move === "propose" && event.suspect) showSuspect(event.suspect);
        break;
      case "prompt":
        window = event.window;
        if (!event.subAgent) editor.send({ sessionUpdate: "usage_update", used: event.tokens, size: window });
        break;
      case "reasoning":
      case "text":
        editor.write("agent_thought_chunk", event.text);
        break;
      case "reply": {
        if (event.subAgent) break;
        editor.write("agent_thought_chunk", "\n\n");
        const used = event.usage.promptTokens + event.usage.completionTokens;
        editor.send({ sessionUpdate: "usage_update", used, size: window });
        break;
      }
      case "action":
        showAction(event);
        break;
      case "plan":
        editor.send(planUpdate(event.items));
        break;
      case "step":
        showStep(event.result);
        break;
      case "notice":
        editor.say(event.text);
        break;
      case "end":
        // The formatter runs after the last step.
        edits.settle();
    }
  }

  return {
    onEvent,
    edits,
    reportOn(card) {
      asked = card;
    },
  };
}

export function planUpdate(items: EventOf<"plan">["items"]): SessionUpdate {
  return {
    sessionUpdate: "plan",
    entries: items.map(({ text, done, current }) => ({
      content: text,
      priority: "medium",
      status: done ? "completed" : current ? "in_progress" : "pending",
    })),
  };
}

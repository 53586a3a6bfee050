import type { RunEvent } from "../../agent/events.js";
import { DOING } from "../progress.js";
import { bar, counted, digits, plain } from "../terminal.js";
import type { Status } from "./screen/status.js";

/** Keeps the status line on what one run is waiting for. */
export function showWaits(status: Status): (event: RunEvent) => void {
  let candidates = 0;
  let phase: "Reading" | "Thinking" | "Writing" = "Reading";
  const enter = (next: typeof phase) => {
    if (phase !== next) status.begin(next);
    phase = next;
  };

  return (event) => {
    switch (event.type) {
      case "move":
        if (event.move === "try") return status.begin(`Testing candidate ${++candidates}`);
        if (event.move === "propose") return status.begin(`Looking for a fix in ${plain(event.suspect ?? "")}`);
        return status.begin(plain(event.call ?? DOING[event.move] ?? "Working"));
      case "prompt":
        phase = "Reading";
        return status.begin(`${event.subAgent ? "A helper reads" : "Reading"} ${counted(event.tokens, "token")}`);
      case "reading":
        return status.update(`Reading ${digits(event.done)} of ${counted(event.total, "token")}`);
      case "reasoning":
        enter("Thinking");
        return status.think(plain(event.text));
      case "output":
        return status.showOutput(event.tail);
      case "text":
        return enter("Writing");
      case "writing":
        // A call's arguments come with no text.
        if (phase === "Reading") enter("Writing");
        return status.update(
          `${phase}: ${counted(event.tokens, "token")}, ${(event.tokens / event.seconds).toFixed(1)} a second`,
        );
      case "waiting":
        return event.isSilence ? status.noteSilence(event.seconds) : status.update(plain(event.text));
      case "progress":
        return status.update(`${plain(event.label)} ${bar(event.done, event.total)}`);
      case "testing":
        return candidates > 0 && event.scope === "failing" ? undefined : status.begin("Running the tests");
    }
  };
}

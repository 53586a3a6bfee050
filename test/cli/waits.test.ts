import { expect, test } from "vitest";
import { Status } from "../../src/cli/chat/screen/status.js";
import { showWaits } from "../../src/cli/chat/waits.js";

test("a long silence of the model's is pointed out until it speaks, and a short one is not", () => {
  const status = new Status();
  const after = (event) => {
    show(event);
    return status.render(100).join("\n");
  };
  const show = showWaits(status);
  const silence = (seconds) => ({ type: "waiting", text: "Waiting for the model", isSilence: true, seconds });
  expect(after(silence(10))).not.toContain("No word");
  expect(after(silence(60))).toContain("No word from the model for 60 s");
  expect(after({ type: "text", text: "Here" })).not.toContain("No word");
});

// The process of one run. It takes a `Job`, and any later message interrupts it.

import { startRun } from "../../agent/run.js";
import { KeyholeError, messageOf } from "../../errors.js";
import { redact } from "../../secrets.js";
import { openTree } from "../../workspace/tree.js";
import type { Job, News } from "./child.js";

const controller = new AbortController();
const interrupt = () => controller.abort();
const tell = (news: News) => new Promise((resolve) => process.send?.(news, resolve));

for (const name of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"]) process.on(name, interrupt);

process.once("message", async ({ root, task, ...options }: Job) => {
  process.on("message", interrupt);
  try {
    const report = await startRun(openTree(root), task, {
      ...options,
      signal: controller.signal,
      confirm: async () => true,
      onEvent(event) {
        if (event.type === "start")
          void tell({ start: { runId: event.runId, model: event.model, window: event.window } });
      },
    });
    await tell({ report });
  } catch (error) {
    await tell({ error: redact(messageOf(error)), lostModel: error instanceof KeyholeError && error.kind === "model" });
  }
  process.exit();
});

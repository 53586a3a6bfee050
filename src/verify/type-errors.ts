import { setTimeout as sleep } from "node:timers/promises";
import { redact } from "../secrets.js";
import type { Tree } from "../workspace/tree.js";
import { surplus } from "./checks.js";
import { type LanguageServer, serverFor, startLanguageServer } from "./language-server.js";

export interface Edited {
  path: string;
  old: string;
  text: string;
}

/** A server that takes longer goes on working, and is warm for the next edit. */
const PATIENCE_MS = 8000;

/** Keeps the project's language servers running, and asks them what an edit has broken. */
export function watchTypes(tree: Tree, permit: () => Promise<void>) {
  const servers = new Map<string, { server: Promise<LanguageServer>; isBusy: boolean }>();

  return {
    /** The errors in these files that they did not have before. `changed` names all that the run has changed. */
    async newErrors(files: readonly Edited[], changed: readonly string[]): Promise<string[]> {
      const commands = files.map(({ path }) => serverFor(tree, path));
      const news: string[] = [];
      for (const found of new Map(commands.flatMap((one) => (one ? [[one.command, one]] : []))).values()) {
        await permit();
        const running = servers.get(found.command) ?? { server: startLanguageServer(tree, found), isBusy: false };
        servers.set(found.command, running);
        if (running.isBusy) continue;
        running.isBusy = true;
        const own = files.filter((_, at) => commands[at]?.command === found.command);
        const ask = async () => {
          const { errorsIn } = await running.server;
          const before = await errorsIn(
            own.map(({ path, old }) => ({ path, text: old })),
            changed,
          );
          return surplus(before, await errorsIn(own, []));
        };
        // This is only early news. A server that fails says nothing, and the project's checks still run at the end.
        const answer = ask()
          .catch(() => [])
          .finally(() => Object.assign(running, { isBusy: false }));
        news.push(...(await Promise.race([answer, sleep(PATIENCE_MS, [], { ref: false })])));
      }
      return news.map((line) => redact(line));
    },
    close: () => Promise.allSettled([...servers.values()].map(async ({ server }) => (await server).stop())),
  };
}

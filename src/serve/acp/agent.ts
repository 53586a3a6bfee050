import { Readable, Writable } from "node:stream";
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";
import { IDENTITY, inputEnded, reserveOutput, type Serving } from "../stdio.js";
import { Session } from "./session.js";
import type { Preferences } from "./turn.js";

/** Serves an editor on standard input and output. When the input closes, each open turn is interrupted. */
export async function serveAcp(given: Preferences, { signal, warn }: Serving): Promise<void> {
  reserveOutput();
  const preferences = { ...given };
  const sessions = new Map<string, Session>();
  const sessionNamed = (id: string) => {
    const session = sessions.get(id);
    if (!session) throw RequestError.sessionNotFound(id);
    return session;
  };

  const ended = inputEnded(signal);
  const connection = agent({ name: IDENTITY.name })
    .onRequest("initialize", ({ params }) => {
      preferences.hasForms = Boolean(params.clientCapabilities?.elicitation?.form);
      return {
        protocolVersion: PROTOCOL_VERSION,
        agentInfo: IDENTITY,
        agentCapabilities: {
          loadSession: true,
          promptCapabilities: { embeddedContext: true },
          sessionCapabilities: { close: {} },
        },
      };
    })
    .onRequest("session/new", ({ params: { cwd, mcpServers } }) => {
      if (mcpServers.length > 0) warn("Keyhole does not use the editor's MCP servers.");
      const session = new Session(cwd, preferences);
      sessions.set(session.id, session);
      return { sessionId: session.id };
    })
    .onRequest("session/load", async ({ params: { cwd, sessionId }, client }) => {
      const open = sessions.get(sessionId);
      const session = open ?? new Session(cwd, preferences, sessionId);
      if ((await session.replay(client)) === 0 && !open) throw RequestError.sessionNotFound(sessionId);
      sessions.set(sessionId, session);
      return {};
    })
    .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client, signal }) => ({
      stopReason: await sessionNamed(sessionId).prompt(client, prompt, signal),
    }))
    .onNotification("session/cancel", ({ params }) => sessions.get(params.sessionId)?.cancel())
    .onRequest("session/close", async ({ params: { sessionId } }) => {
      const session = sessionNamed(sessionId);
      sessions.delete(sessionId);
      await session.close();
      return {};
    })
    .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));

  await Promise.race([ended, connection.closed]);
  await Promise.all([...sessions.values()].map((session) => session.close()));
  connection.close();
}

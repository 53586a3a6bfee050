import { Readable, Writable } from "node:stream";
import {
  type AgentContext,
  agent,
  type McpServer,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk";
import { IDENTITY, inputEnded, reserveOutput, type Serving } from "../stdio.js";
import { Session, storedSessions } from "./session.js";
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

  const begin = async (session: Session, servers: McpServer[], client: AgentContext) => {
    sessions.set(session.id, session);
    await session.choices.open(servers);
    // An editor drops news of a session whose id it has not been told yet.
    setImmediate(() => session.offerCommands(client));
    return session.choices.describe();
  };

  const ended = inputEnded(signal);
  const connection = agent({ name: IDENTITY.name })
    .onRequest("initialize", ({ params }) => {
      preferences.hasForms = Boolean(params.clientCapabilities?.elicitation?.form);
      preferences.files = params.clientCapabilities?.fs;
      return {
        protocolVersion: PROTOCOL_VERSION,
        agentInfo: IDENTITY,
        agentCapabilities: {
          loadSession: true,
          promptCapabilities: { embeddedContext: true },
          mcpCapabilities: { http: true },
          sessionCapabilities: { close: {}, list: {} },
        },
      };
    })
    .onRequest("session/new", async ({ params: { cwd, mcpServers }, client }) => {
      const session = new Session(cwd, preferences);
      return { sessionId: session.id, ...(await begin(session, mcpServers, client)) };
    })
    .onRequest("session/load", async ({ params: { cwd, sessionId, mcpServers }, client }) => {
      const open = sessions.get(sessionId);
      const session = open ?? new Session(cwd, preferences, sessionId);
      if ((await session.replay(client)) === 0 && !open) throw RequestError.sessionNotFound(sessionId);
      return begin(session, mcpServers, client);
    })
    .onRequest("session/list", async ({ params: { cwd } }) => {
      // Each tree stores its own, so with no folder named only those in use can be listed.
      const folders = new Set(cwd ? [cwd] : [process.cwd(), ...[...sessions.values()].map((one) => one.cwd)]);
      return { sessions: (await Promise.all([...folders].map((folder) => storedSessions(folder, warn)))).flat() };
    })
    .onRequest("session/set_mode", ({ params: { sessionId, modeId } }) => {
      sessionNamed(sessionId).choices.choose("mode", modeId);
      return {};
    })
    .onRequest("session/set_config_option", ({ params: { sessionId, configId, value } }) => {
      const { choices } = sessionNamed(sessionId);
      choices.choose(configId, value);
      return { configOptions: choices.describe().configOptions };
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

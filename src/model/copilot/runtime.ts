import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type * as CopilotSdk from "@github/copilot-sdk";
import { codeOf, KeyholeError, messageOf } from "../../errors.js";

export type Sdk = typeof CopilotSdk;

const INSTALL =
  "run `npm install @github/copilot-sdk@1.0.15` where Keyhole is installed, with -g if Keyhole was installed with it";

/** Keyhole fits the prompt itself, so the SDK must never find one long enough to shorten. */
const NO_LIMIT = 100_000_000;

export async function loadSdk(): Promise<Sdk> {
  try {
    return await import("@github/copilot-sdk");
  } catch (cause) {
    const state = codeOf(cause) === "ERR_MODULE_NOT_FOUND" ? "is not installed" : `did not load (${messageOf(cause)})`;
    throw new KeyholeError("model", `copilot/ needs the GitHub Copilot SDK, which ${state}; ${INSTALL}.`, { cause });
  }
}

/** The SDK's own process, which starts with its first session. */
export interface Runtime {
  startSession(
    model: string,
    baseUrl: string,
    system: string,
    tools: CopilotSdk.Tool[],
  ): Promise<CopilotSdk.CopilotSession>;
  /** Rejects if the process has died, of which no event tells. */
  ping(): Promise<unknown>;
  close(): Promise<void>;
}

/** Every request that the SDK makes to a model goes to `send`. */
export function createRuntime(sdk: Sdk, send: (request: Request, sessionId?: string) => Promise<Response>): Runtime {
  class Handler extends sdk.CopilotRequestHandler {
    protected override sendRequest(request: Request, { sessionId }: CopilotSdk.CopilotRequestContext) {
      return send(request, sessionId);
    }
  }
  const home = mkdtempSync(join(tmpdir(), "keyhole-copilot-"));
  const client = new sdk.CopilotClient({
    connection: sdk.RuntimeConnection.forStdio(),
    mode: "empty",
    baseDirectory: home,
    workingDirectory: home,
    useLoggedInUser: false,
    logLevel: "none",
    // The user's variables could hold a GitHub token, another provider or a telemetry exporter.
    env: {
      COPILOT_OFFLINE: "true",
      SystemRoot: process.env.SystemRoot,
      ...Object.fromEntries(["HOME", "USERPROFILE", "TMPDIR", "TEMP"].map((name) => [name, home])),
    },
    requestHandler: new Handler(),
  });

  return {
    async startSession(model, baseUrl, system, tools) {
      try {
        return await client.createSession({
          model,
          provider: { type: "openai", wireApi: "completions", baseUrl, maxPromptTokens: NO_LIMIT },
          streaming: true,
          systemMessage: { mode: "replace", content: system },
          // Keyhole asks for its own approvals, and cuts results to size itself.
          tools: tools.map((tool) => ({ ...tool, overridesBuiltInTool: true, skipPermission: true, defer: "never" })),
          availableTools: tools.map(({ name }) => `custom:${name}`),
          largeOutput: { enabled: false },
          infiniteSessions: { enabled: false },
          skipCustomInstructions: true,
          enableConfigDiscovery: false,
          enableSessionTelemetry: false,
          // Otherwise the time is put before every prompt, which costs tokens and spoils the server's cache.
          hooks: { onUserPromptTransformed: ({ prompt }) => ({ modifiedTransformedPrompt: prompt }) },
        });
      } catch (cause) {
        const message = `The Copilot SDK did not start (${messageOf(cause)}); ${INSTALL}.`;
        throw new KeyholeError("model", message, { cause });
      }
    },
    ping: async () => client.ping(),
    async close() {
      await client.forceStop();
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

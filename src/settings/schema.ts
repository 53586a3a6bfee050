import { z } from "zod";

const count = z.number().int().positive();
const words = z.string().trim().min(1);
const address = z.url({ protocol: /^https?$/ });

export const hookSchema = z.strictObject({
  when: z.enum(["before", "after"]),
  actions: z.array(z.string()).optional().describe("The verbs that it is for. The default is all."),
  command: words,
  replace: z.boolean().optional().describe("After an action, what the command prints stands in for the output."),
});

export const sandboxAllowSchema = z.strictObject({
  network: z.boolean().optional().describe("Reach any address, this machine's too."),
  ports: z.array(count.max(65535)).optional().describe("Reach these TCP ports of this machine."),
  sockets: z.array(words).optional().describe("Reach these Unix sockets, such as Docker's."),
  read: z.array(words).optional().describe("Read these hidden files or folders."),
  write: z.array(words).optional().describe("Write to these files or folders."),
  variables: z.array(words).optional().describe("Get these variables, although they look secret."),
  hosts: z.array(words).optional().describe("Let the fetch tool read pages of these hosts."),
  tools: z.array(words).optional().describe("Call these tools of MCP servers, as SERVER__TOOL, unasked."),
});

export type SandboxAllow = z.infer<typeof sandboxAllowSchema>;

const texts = z.record(z.string(), z.string()).default({});
/** As other agents write one, so `type` is accepted and not needed. */
const mcpServerSchema = z.union(
  [
    z.strictObject({
      type: z.literal("stdio").optional(),
      command: words,
      args: z.array(z.string()).default([]),
      env: texts,
    }),
    z.strictObject({ type: z.literal("http").optional(), url: address, headers: texts }),
  ],
  'expected "command", with "args" and "env" if needed, or "url", with "headers" if needed',
);

export type McpServerSettings = z.infer<typeof mcpServerSchema>;

export const MECHANISMS = ["graph", "coverage", "line-repair", "memory", "feedback", "sub-agents"] as const;
export type Mechanism = (typeof MECHANISMS)[number];

/** Every setting. Its name is also its key in `keyhole.json` and, as `KEYHOLE_BASE_URL`, its variable. */
export const settingsSchema = z.strictObject({
  model: words.optional().describe("ollama/NAME, openai/NAME, copilot/NAME, local/HUB_REPO_OR_PATH or script/FILE."),
  baseUrl: address.optional().describe("The model's server. For openai/ it ends in /v1."),
  apiKey: words.optional().describe("The key for that server."),
  window: count.optional().describe("Tokens of prompt plus reply."),
  temperature: z.number().min(0).max(2).optional().describe("In place of the temperature that each step chooses."),
  topP: z.number().gt(0).max(1).optional().describe("Sample from the tokens that make up this much probability."),
  topK: count.optional().describe("Sample from this many tokens."),
  seed: z.number().int().nonnegative().optional().describe("The seed for sampling."),
  thinking: z
    .union([z.boolean(), z.enum(["off", "low", "medium", "high"])], "expected off, low, medium or high")
    .optional()
    .describe("How long a reasoning model thinks. The default is what its maker advises."),
  protocol: z
    .enum(["auto", "native", "text"])
    .default("auto")
    .describe("How the model calls tools: natively, or in lines of text."),
  modelTimeout: z.number().positive().default(1800).describe("Seconds to wait for a server that is loading or silent."),
  test: words.optional().describe("The test command, if not the detected one. It counts as the whole suite."),
  testTimeout: z.number().positive().default(600).describe("Seconds for one run of the tests."),
  maxSteps: count.default(300).describe("The most model calls in one run."),
  maxTokens: count.optional().describe("Call the model no more once it has read anew or written this many tokens."),
  lead: z.enum(["auto", "harness", "model"]).default("auto").describe("Whether repair runs before the model."),
  route: z
    .enum(["auto", "fix", "feature", "refactor", "tests", "explain"])
    .default("auto")
    .describe("The proof that is wanted."),
  parallel: count.default(1).describe("How many sub-agents may ask a server at once."),
  allow: z.array(words).default([]).describe("The beginnings of the commands that a model may run unasked."),
  hooks: z.array(hookSchema).default([]).describe("Commands to run before or after a model's actions."),
  mcpServers: z
    .record(words, mcpServerSchema)
    .default({})
    .describe("MCP servers whose tools the model may use, by name."),
  sandbox: z.boolean().default(true).describe("Run tests and commands with no network, writing only to the tree."),
  sandboxAllow: sandboxAllowSchema.default({}).describe("What the sandbox lets tests and commands do besides."),
  format: z.boolean().default(false).describe("Run the project's formatter on the files that a run has changed."),
  formatter: words.optional().describe("The formatter's command, if not the detected one. The paths are added to it."),
  commit: z.boolean().default(false).describe("Commit a finished run's own changes."),
  reset: z.enum(["budget", "step"]).default("budget").describe("When to clear the context."),
  handoff: z.enum(["harness", "model"]).default("harness").describe("Who writes the handoff at a reset."),
  embedder: words.optional().describe('The embedder, or "none".'),
  embedderUrl: address.optional().describe("The embedder's server."),
  ranker: words.optional().describe("A file of ranker weights, to use in place of those that ship."),
  policy: words.default("verifier").describe("The retention policy: full, sliding-window, rag, verifier or learned."),
  without: z.array(z.enum(MECHANISMS)).default([]).describe("Mechanisms to turn off, to measure what they add."),
  resample: z.boolean().default(false).describe("Ask one fixed prompt again and again: the control for measurements."),
});

export type Settings = z.infer<typeof settingsSchema>;

export function uses({ without, resample }: Pick<Settings, "without" | "resample">, mechanism: Mechanism): boolean {
  return !without.includes(mechanism) && !(resample && mechanism === "feedback");
}

import { requireUsableWindow } from "../../context/window.js";
import { messageOf } from "../../errors.js";
import { withMemory } from "../../memory/memory.js";
import { listRuns } from "../../memory/runs.js";
import { type Model, ToolsUnsupported } from "../../model/model.js";
import { openModel } from "../../model/open.js";
import { smokeTest } from "../../model/smoke-test.js";
import type { Settings } from "../../settings/schema.js";
import { withSandbox } from "../../workspace/sandbox.js";
import { type Answer, type Call, EXIT } from "../command.js";
import { confirmer } from "../confirm.js";
import { withFreshGraph } from "../fresh-graph.js";
import { progressPrinter } from "../progress.js";
import { settingsOf } from "../settings.js";
import { counted, out, plain, warn } from "../terminal.js";
import { NO_TESTS, withTester } from "../tests.js";

type DoctorCall = Call<{ smokeTest?: boolean; yes?: boolean }>;

/** A `warning` limits what a run can do; a `problem` prevents one. The detail of either says how to fix it. */
interface Finding {
  state: "ok" | "warning" | "problem";
  detail: string;
}

const MARKS = { ok: out.green("✓"), warning: out.yellow("!"), problem: out.red("✗") };
const ok = (detail: string): Finding => ({ state: "ok", detail });

export async function doctor(call: DoctorCall): Promise<Answer> {
  const checks: (Finding & { name: string })[] = [];
  const check = async (name: string, look: () => Finding | Promise<Finding>) => {
    try {
      checks.push({ name, ...(await look()) });
    } catch (error) {
      call.signal.throwIfAborted();
      checks.push({ name, state: "problem", detail: messageOf(error) });
    }
  };

  let settings: Settings | undefined;
  await check("node", checkNode);
  await check("settings", () => {
    settings = settingsOf(call);
    return ok("valid");
  });
  await check("index", () =>
    withFreshGraph(call, (_, { files }) => ok(`${counted(files, "file")} in ${call.tree.root}`)),
  );
  await check("memory", () => withMemory(call.tree, warn, (memory) => ok(counted(listRuns(memory).length, "run"))));
  const valid = settings;
  if (valid) {
    await check("sandbox", () => checkSandbox(call, valid));
    await check("tests", () => checkTests(call));
    await check("model", () => checkModel(call, valid));
  }

  const problem = checks.find(({ state }) => state === "problem");
  const exits: Record<string, number> = { settings: EXIT.badInput, model: EXIT.noModel };
  return {
    json: { ok: !problem, checks },
    text: checks.map(({ name, state, detail }) => `${MARKS[state]} ${name.padEnd(9)}${plain(detail)}`).join("\n"),
    exit: problem ? (exits[problem.name] ?? EXIT.no) : EXIT.done,
  };
}

function checkNode(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > 20 || (major === 20 && minor >= 19)) return ok(process.version);
  return { state: "problem", detail: `${process.version} is too old. Install Node 20.19 or later.` };
}

function checkSandbox({ tree }: DoctorCall, settings: Settings): Promise<Finding> {
  return withSandbox<Finding>(tree, settings, async ({ isEnforced, summary }) => {
    const advice = settings.sandbox
      ? " A terminal asks before each command, and a headless run needs --no-sandbox."
      : "";
    return isEnforced ? ok(summary) : { state: "warning", detail: summary + advice };
  });
}

function checkTests(call: DoctorCall): Promise<Finding> {
  return withTester<Finding>(call, async (tester) =>
    tester ? ok(`${tester.command} (\`keyhole verify\` runs it)`) : { state: "warning", detail: NO_TESTS },
  );
}

/** Thrown in place of an answer, when the model would need a download that nobody asked for. */
class NeedsFetching extends Error {}

async function checkModel({ flags, signal }: DoctorCall, settings: Settings): Promise<Finding> {
  const decline = (question: string) => Promise.reject(new NeedsFetching(question));
  const confirm = flags.smokeTest ? confirmer(flags.yes) : decline;
  let model: Model | undefined;
  try {
    model = await openModel(settings, { confirm, emit: progressPrinter(), signal });
    requireUsableWindow(model.window, "model");
    const facts = [model.id, `window ${model.window}`, ...(model.scorer ? ["with line repair"] : [])];
    if (!flags.smokeTest) return ok(facts.join(", "));
    const { state, detail } = await tryModel(model, settings.protocol, signal);
    return { state, detail: [...facts, detail].join(", ") };
  } catch (error) {
    if (!(error instanceof NeedsFetching)) throw error;
    return { state: "warning", detail: `The first run will ask: "${error.message}" To do it now, add --smoke-test.` };
  } finally {
    await model?.close();
  }
}

async function tryModel(model: Model, protocol: Settings["protocol"], signal: AbortSignal): Promise<Finding> {
  const isNative = protocol === "auto" ? model.supportsTools : protocol === "native";
  try {
    const { instead, reads, writes, cache } = await smokeTest(model, isNative, signal);
    const encoding = isNative ? "native tool calls" : "action lines";
    if (instead === "") throw new Error(`${model.id} gave an empty reply. Check that it is a chat model.`);
    if (instead !== undefined) {
      const said = JSON.stringify(instead.slice(0, 80));
      const advice = "It may still repair small bugs; for more, use a larger model or another --protocol.";
      return { state: "warning", detail: `${encoding}, but it replied ${said} when asked for a call. ${advice}` };
    }
    const speeds = Object.entries({ reads, writes }).flatMap(([what, speed]) =>
      speed ? `${what} ${speed.toFixed(speed < 10 ? 1 : 0)} tokens a second` : [],
    );
    const detail = [encoding, ...speeds, `prompt cache ${cache}`].join(", ");
    if (cache !== "lost") return ok(detail);
    return { state: "warning", detail: `${detail}. Each step will read its prompt again; turn the server's cache on.` };
  } catch (error) {
    if (error instanceof ToolsUnsupported && isNative && protocol === "auto") return tryModel(model, "text", signal);
    throw error;
  }
}

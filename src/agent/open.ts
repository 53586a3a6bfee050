import { briefingFor, withFindings } from "../context/findings.js";
import { taskInContext, taskOf } from "../context/situation.js";
import { paragraphs } from "../context/wording.js";
import { openLiveGraph } from "../graph/live.js";
import { addLearnedLinks } from "../memory/anchors.js";
import { evaluatedTokens } from "../memory/cost.js";
import { lastOf, since, sinceFreshStart } from "../memory/log.js";
import { openLog } from "../memory/open-log.js";
import { logEvent } from "../memory/run-log.js";
import type { RunRecord } from "../memory/runs.js";
import { openGate } from "../proof/gate.js";
import { baselineSchema } from "../proof/records.js";
import { repair } from "../repair/repair.js";
import { repairStepIn } from "../repair/steps.js";
import { withMentions } from "../search/at-mentions.js";
import { redact } from "../secrets.js";
import { uses } from "../settings/schema.js";
import { toolsFor } from "../tools/table.js";
import { createMcpClients } from "../workspace/mcp.js";
import { reviewPlan } from "./approvals.js";
import { allowsOutside, objectionTo, opensSandbox, shell, write } from "./changes.js";
import { consult } from "./consult.js";
import { PASSING_EVENTS, type RunEvent } from "./events.js";
import { commandHook } from "./hooks.js";
import { guidanceFor } from "./prompts.js";
import type { Session, Setup } from "./session.js";
import { callsLeft } from "./stall.js";
import { askSubAgent } from "./sub-agent.js";

/** Any other step is announced by the type of its entry. */
const MOVES: Record<string, string> = { result: "call", verdict: "judge" };

/** Joins a run's log to its tree, its tools, its gate and its host. */
export function openSession(record: RunRecord, setup: Setup): Session {
  const { memory, host, settings, bounds } = setup;
  const { signal, askUser, readUnsaved } = host;
  const { scope, file, mentions = [] } = bounds;
  const opened = openLog(memory, record, bounds.conversation);
  const { log, cost } = opened;
  const emit = (event: RunEvent) => {
    if (!PASSING_EVENTS.has(event.type)) logEvent(memory.tree, record.id, event);
    host.onEvent?.(event);
  };
  const graphs = openLiveGraph(memory.tree, {
    ...{ signal, hasEdges: uses(settings, "graph"), onEvent: emit },
    onRefresh: (graph) => uses(settings, "memory") && addLearnedLinks(graph, memory),
  });
  const task = () => taskInContext(log, opened.earlier);
  const base = { ...setup, ...opened, ...graphs, runId: record.id, scope, file, signal, emit, task };
  const gate = openGate({
    ...base,
    onDenial: (denial) => opensSandbox(session, denial),
    baseline: () => baselineSchema.safeParse(lastOf(sinceFreshStart(log), "baseline")?.baseline).data,
    store: (baseline) => session.append({ type: "baseline", baseline }),
  });

  const ownClients = createMcpClients(memory.tree);
  const servers = (host.mcp ?? ownClients).start(settings.mcpServers);
  const spelt = async (message: string) =>
    redact((await withMentions(memory.tree, message, { ...host, ...bounds })).text);

  let hasBegun = false;
  const session: Session = {
    ...{
      ...base,
      gate,
      askUser,
      readUnsaved,
      servers,
      mentions: file ? [file, ...mentions] : mentions,
      trace: gate.trace,
    },
    guidance: guidanceFor(setup),
    takeMessages: () => Promise.all((host.takeMessages?.() ?? []).map(spelt)),
    allows: (grant, reason) => allowsOutside(session, grant, reason),
    tools: toolsFor(settings, askUser !== undefined),
    hooks: () => [...settings.hooks.map((hook) => commandHook(session, hook)), ...(host.hooks ?? [])],
    limits: {
      modelCalls: cost().modelCalls + settings.maxSteps,
      tokens: evaluatedTokens(cost()) + (settings.maxTokens ?? Infinity),
    },
    write: (changes) => write(session, changes),
    shell: (command, options) => shell(session, command, options),
    delegate: (question) => askSubAgent(session, question),
    reviewPlan: (items) => reviewPlan(host, items),
    repair: () => repairIn(session),
    close: () => gate.close().finally(graphs.close).finally(ownClients.close),
    begin(move) {
      hasBegun = true;
      emit({ type: "move", step: log.length, ...move });
    },
    append(entry, learned = []) {
      if (!hasBegun) session.begin({ move: MOVES[entry.type] ?? entry.type });
      hasBegun = false;
      const remembered = uses(settings, "memory") && !setup.isDry ? learned : [];
      emit({ type: "step", step: log.length, ...opened.store(entry, remembered) });
    },
  };
  return session;
}

function repairIn(session: Session) {
  const { log } = session;
  return repair({
    ...{ ...session, task: () => taskOf(log), spend: session.meter.add, stepNumber: () => log.length },
    emit: (event) => (event.type === "move" ? session.begin(event) : session.emit(event)),
    ask: (request) => consult(session, { ...request, thinking: false }),
    callsLeft: () => callsLeft(session),
    findings: (query) => withFindings(session, { ...query, task: paragraphs(query.task, ...session.mentions) }),
    briefing: (near, budget) => briefingFor(session, taskOf(log), near, budget),
    approve: (changes) => objectionTo(session, changes),
    steps: () => since(sinceFreshStart(log), "reply", "user").flatMap((entry) => repairStepIn(entry) ?? []),
    store(step, keep = []) {
      session.onTrial.push(...keep);
      session.append({ type: "repair", step });
    },
  });
}

import type { PackOptions } from "../context/pack.js";
import { openDependency } from "../graph/dependency.js";
import { EdgelessGraph } from "../graph/edgeless.js";
import { type Graph, openGraph } from "../graph/graph.js";
import { addLearnedLinks } from "../memory/anchors.js";
import { createMeter, evaluatedTokens } from "../memory/cost.js";
import { remember } from "../memory/entries.js";
import { keepChange } from "../memory/journal.js";
import type { Memory } from "../memory/memory.js";
import { logEvent, runFile } from "../memory/run-log.js";
import { addStep } from "../memory/runs.js";
import type { Embedder } from "../model/embed/open.js";
import type { Model } from "../model/model.js";
import type { Settings } from "../settings/schema.js";
import { findSuite, type Suite } from "../verify/suite.js";
import { pathsOf } from "./bounds.js";
import { MOST_EARLIER_TURNS } from "./earlier.js";
import type { RunEvent } from "./events.js";
import { attemptsFor } from "./harness-led/attempts.js";
import { chooseLeads, wantedLead } from "./leads.js";
import { routeUnder, searchUnder, uses } from "./mechanisms.js";
import type { Route } from "./routes.js";
import type { Bounds, Host, Run } from "./run-context.js";
import type { RunState } from "./state.js";
import { askSubAgent } from "./sub-agent.js";
import { createTester, type Tester } from "./tester.js";
import { turnsOf } from "./turns.js";

/** What has been chosen and opened for a run. */
export interface Equipment {
  settings: Settings;
  route: Route;
  bounds: Bounds;
  isDry: boolean;
  search: PackOptions;
  embedder?: Embedder;
  suite: Suite | undefined;
  model: Model;
  branch: string;
}

const PASSING_EVENTS = new Set<RunEvent["type"]>(["text", "progress", "waiting", "testing", "action"]);

/** Joins a run to its tree, its stores and its host. */
export function equip(id: string, memory: Memory, equipment: Equipment, host: Host, state: RunState) {
  const { settings, route, bounds, isDry, embedder, model } = equipment;
  const search = searchUnder(settings, equipment.search);
  const { tree } = memory;
  const { signal } = host;
  const graph = uses(settings, "graph") ? openGraph(tree) : new EdgelessGraph(tree);
  const dependencies = new Map<string, Graph | undefined>();
  const turns = bounds.conversation ? turnsOf(memory, bounds.conversation, MOST_EARLIER_TURNS + 1) : [];
  let { suite } = equipment;
  let tester: Tester | undefined;
  let step = state.steps;

  const emit = (event: RunEvent) => {
    if (event.type === "move") step = event.step;
    if (!PASSING_EVENTS.has(event.type)) logEvent(tree, id, event);
    host.onEvent?.(event);
  };
  const index = (which: Graph, label: string) =>
    which.refresh({ signal, onProgress: (done, total) => emit({ type: "progress", label, done, total }) });

  const run: Run = {
    ...{ ...bounds, id, graph, memory, model, settings, search, embedder, host, isDry, signal, emit },
    meter: createMeter(),
    earlier: turns.filter(({ runId }) => runId !== id),
    rules: {
      route: routeUnder(settings, route),
      leads: chooseLeads(route, model, wantedLead(route, settings)),
      attempts: attemptsFor(model, settings),
      tokenLimit: evaluatedTokens(state.cost) + (settings.maxTokens ?? Infinity),
      callLimit: state.cost.modelCalls + settings.maxSteps,
      resetsEveryStep: settings.reset === "step",
    },
    logFile: (kind) => runFile(tree, id, `step-${step}-${kind}.log`),
    delegate: (question, limits) => askSubAgent(run, question, limits),

    tester() {
      // A run that starts in an empty folder writes the first tests itself.
      suite ??= findSuite(tree, undefined, pathsOf(bounds));
      tester ??=
        suite &&
        createTester(tree, suite, {
          signal,
          timeoutSeconds: settings.testTimeout,
          logFile: run.logFile,
          withoutCoverage: !uses(settings, "coverage"),
          onStart: (scope) => emit({ type: "testing", scope }),
          onReport: ({ scope, status, seconds, passed, failures }) =>
            emit({ type: "tests", scope, status, seconds, passed: passed.length, failed: failures.length }),
          onFlaky: (test) => emit({ type: "notice", text: `${test} is flaky, so it neither blocks nor counts.` }),
        });
      return tester;
    },
    async refresh() {
      await index(graph, "Indexing");
      if (uses(settings, "memory")) addLearnedLinks(graph, memory);
    },
    async dependency(name) {
      if (!dependencies.has(name)) dependencies.set(name, openDependency(tree, name));
      const found = dependencies.get(name);
      if (found) await index(found, `Indexing ${name}`);
      return found;
    },
    store(step, changes, learned) {
      memory.db.transaction(() => {
        for (const change of changes) keepChange(memory, change);
        if (uses(settings, "memory")) for (const entry of learned) remember(memory, id, entry);
        addStep(memory, id, step);
      });
    },
  };
  const close = () => {
    for (const open of [graph, ...dependencies.values()]) open?.close();
  };
  return { run, close };
}

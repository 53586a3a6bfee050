import { KeyholeError } from "../../errors.js";
import { type Graph, openGraph } from "../../graph/graph.js";
import { addLearnedLinks } from "../../memory/anchors.js";
import { isCurrent, type Memory, openMemory } from "../../memory/memory.js";
import { listRuns, type RunRecord } from "../../memory/runs.js";
import { storedVersion } from "../../store/migrations.js";
import { stateFile, type Tree } from "../../workspace/tree.js";
import { FollowedRun } from "./follow.js";

/** Reads a tree's runs while other processes write them. It takes no lock, and makes no `memory.db`. */
export class Reader {
  private opened?: Memory;
  private readonly followed = new Map<string, FollowedRun>();

  constructor(
    readonly tree: Tree,
    private readonly signal: AbortSignal,
  ) {}

  /** Newest first. An id names a folder, and `.keyhole` may have come with someone else's repository. */
  runs(): RunRecord[] {
    const memory = this.memoryIfAny();
    return memory ? listRuns(memory).filter(({ id }) => /^\w+$/.test(id)) : [];
  }

  run(id: string): FollowedRun {
    const record = this.runs().find((run) => run.id === id);
    if (!record) throw new KeyholeError("input", `This tree has no run "${id}".`);
    return this.follow(record);
  }

  follow(record: RunRecord): FollowedRun {
    const run = this.followed.get(record.id) ?? new FollowedRun(this.memory, record);
    this.followed.set(record.id, run);
    return run.catchUp(record);
  }

  isLive(record: RunRecord): boolean {
    return record.status === "running" && this.follow(record).isLive;
  }

  get memory(): Memory {
    const memory = this.memoryIfAny();
    if (memory) return memory;
    throw new KeyholeError("input", "This tree has no runs yet. Start one with `keyhole run`.");
  }

  async withGraph<Result>(work: (graph: Graph) => Result | Promise<Result>): Promise<Result> {
    const graph = openGraph(this.tree);
    try {
      // A live run keeps the index itself, and counts on it not to hold a candidate that is on trial.
      if (!this.runs().some((run) => this.isLive(run))) await graph.refresh({ signal: this.signal });
      addLearnedLinks(graph, this.memory);
      return await work(graph);
    } finally {
      graph.close();
    }
  }

  close(): void {
    this.opened?.db.close();
    this.opened = undefined;
    this.followed.clear();
  }

  private memoryIfAny(): Memory | undefined {
    if (this.opened && !isCurrent(this.opened)) this.close();
    // Two processes that set up a new database at once can fail each other, so that is left to the run.
    if (!this.opened && storedVersion(stateFile(this.tree, "memory.db")) > 0) this.opened = openMemory(this.tree);
    return this.opened;
  }
}

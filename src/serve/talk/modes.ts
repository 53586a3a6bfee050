import type { RunOptions } from "../../agent/run.js";
import type { Hook } from "../../agent/session.js";
import { grant, readGrants } from "../../settings/grants.js";
import { VERBS } from "../../tools/table.js";
import type { Tree } from "../../workspace/tree.js";

export const MODES = {
  ask: { name: "Ask before edits", description: "Each edit is shown for approval" },
  accept: { name: "Accept edits", description: "Edits are made unasked, and can be undone" },
  "read-only": { name: "Read only", description: "The model reads and answers, and changes nothing" },
};

export type Mode = keyof typeof MODES;

/** What a user has allowed in a chat or in an editor's session. It holds from message to message. */
export class Permissions {
  private chosen: Mode = "ask";
  private readonly approvedTests = new Set<string>();

  constructor(
    private readonly tree: Tree,
    /** `--yes` was passed. */
    private readonly approvesAll: boolean,
  ) {}

  /** After `--yes` there is nobody to ask. */
  get modes(): Mode[] {
    return this.approvesAll ? ["accept", "read-only"] : ["ask", "accept", "read-only"];
  }

  /** Answering "always" to an edit is a way to choose `accept` for good, and choosing `ask` takes that answer back. */
  get mode(): Mode {
    const acceptsAll = this.approvesAll || readGrants(this.tree.root).edits;
    return this.chosen === "ask" && acceptsAll ? "accept" : this.chosen;
  }

  set mode(mode: Mode) {
    if (mode === "ask" && readGrants(this.tree.root).edits) grant(this.tree.root, { edits: false });
    this.chosen = mode;
  }

  /** The options for a run under these permissions. A change of mode takes effect at the run's next call. */
  over(options: RunOptions): RunOptions {
    const { approveTests, approveEdit, hooks = [] } = options;
    const startsReadOnly = this.mode === "read-only";
    const stopsChanges: Hook = {
      before: ({ verb }) =>
        this.mode === "read-only" && !startsReadOnly && verb !== "done" && VERBS.get(verb)?.tool.effect !== "looks"
          ? "The user has switched to read-only. Change and run nothing more, and give your answer."
          : undefined,
    };
    return {
      ...options,
      settings: { ...options.settings, ...(startsReadOnly && { route: "explain", lead: "model" }) },
      hooks: [stopsChanges, ...hooks],
      approveEdit: approveEdit && (async (edit) => this.mode === "accept" || approveEdit(edit)),
      approveTests:
        approveTests &&
        (async (question) => {
          const approval = this.approvedTests.has(question) || (await approveTests(question));
          if (approval === true) this.approvedTests.add(question);
          return approval;
        }),
    };
  }
}

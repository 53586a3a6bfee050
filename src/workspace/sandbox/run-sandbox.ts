import { spawn } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Grant, joinGrants } from "../../grant.js";
import { stateFile, type Tree } from "../tree.js";
import { indexMaker } from "./git-index.js";
import type { Mechanism, Rules, Session } from "./mechanism.js";
import { chooseMechanism } from "./mechanisms.js";
import { type Request, rulesFor } from "./rules.js";
import { type Survey, surveyTree } from "./tree-survey.js";

export interface SandboxSettings {
  sandbox: boolean;
  sandboxAllow?: Grant | undefined;
  test?: string | undefined;
  route?: string;
}

export interface Sandbox {
  /** False if it is turned off, or this machine has no way to confine a command. */
  readonly isEnforced: boolean;
  /** One line that says what is enforced, or why nothing is. */
  readonly summary: string;
  readonly grant: Grant;
  /** Opens something for the rest of the run. */
  open(grant: Grant): void;
}

/** The sandbox of one run. Nothing is probed, made or started until a command needs it. */
export class RunSandbox implements Sandbox {
  grant: Grant;
  /** Of the latest command, to explain why it failed. */
  latestRules: Rules | undefined;
  private madeFolder: string | undefined;
  private survey: Survey | undefined;
  private indexFor: ReturnType<typeof indexMaker> | undefined;
  private session: Promise<Session> | undefined;
  private readonly endings = new Set<() => Promise<void>>();

  constructor(
    readonly tree: Tree,
    private readonly settings: SandboxSettings,
  ) {
    this.grant = settings.sandboxAllow ?? {};
  }

  get mechanism(): Mechanism | undefined {
    return this.settings.sandbox ? chooseMechanism().mechanism : undefined;
  }

  get isEnforced(): boolean {
    return this.mechanism !== undefined;
  }

  get summary(): string {
    if (!this.settings.sandbox) return "The sandbox is off: commands and tests run with your full rights.";
    const choice = chooseMechanism();
    if (!choice.mechanism) return `No sandbox works here (${choice.whyNone}).`;
    const { network, ...others } = this.grant;
    const opened = Object.values(others).flatMap((list): (string | number)[] => list ?? []);
    const reach = network ? "network open" : choice.mechanism.network;
    const extra = opened.length > 0 ? `; opened: ${opened.join(", ")}` : "";
    return `Sandbox (${choice.mechanism.name}): writes only to the tree and build caches, credentials hidden, ${reach}${extra}.`;
  }

  open(grant: Grant): void {
    this.grant = joinGrants(this.grant, grant);
  }

  /** A folder that lasts as long as the run, outside the tree. */
  folder(...parts: string[]): string {
    this.madeFolder ??= this.makeFolder();
    const folder = join(this.madeFolder, ...parts);
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  private makeFolder(): string {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "keyhole-")));
    if (process.platform === "win32") return folder;
    // If Keyhole is killed, this shell's input ends.
    const remover = spawn("/bin/sh", ["-c", 'read -r _; exec /bin/rm -rf "$1"', "sh", folder], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    remover.on("error", () => {});
    this.atEnd(async () => void remover.kill());
    return folder;
  }

  /** The tree as it was when the run first needed to know. */
  surveyed(): Survey {
    this.survey ??= surveyTree(this.tree);
    return this.survey;
  }

  async launcher(
    mechanism: Mechanism,
    request: Pick<Request, "irreplaceable" | "isMadeUp" | "texts" | "env">,
    writeLog: string | undefined,
  ): Promise<{ words: string[]; gitIndex: string | undefined }> {
    const { tree, grant } = this;
    // A mount can close only what exists.
    stateFile(tree, ".gitignore");
    this.session ??= mechanism.start(this.folder(), this.folder("tmp"));
    const forTests = request.isMadeUp ? [] : [this.folder("scratch"), this.folder("bytecode", "files")];
    const own = [this.folder("tmp"), ...forTests];
    const texts = [...request.texts, this.settings.test ?? ""];
    const isReadOnly = request.isMadeUp && this.settings.route === "explain";
    const rules = {
      ...rulesFor({
        ...request,
        isReadOnly,
        tree,
        grant,
        survey: this.surveyed(),
        own,
        texts,
        hasMounts: mechanism.hasMounts,
      }),
      writeLog,
    };
    this.latestRules = rules;
    this.indexFor ??= indexMaker(this.folder("git"));
    return { words: await (await this.session).launcher(rules), gitIndex: this.indexFor(rules) };
  }

  /** Returns what cancels it. */
  atEnd(ending: () => Promise<void>): () => void {
    this.endings.add(ending);
    return () => this.endings.delete(ending);
  }

  async end(): Promise<void> {
    await Promise.all([...this.endings].map((ending) => ending()));
    await (await this.session?.catch(() => undefined))?.end();
    if (this.madeFolder) removeFolder(this.madeFolder);
  }
}

/** Tests leave folders that their owner may not write to. What still cannot be removed is not worth failing a run for. */
function removeFolder(folder: string): void {
  const unlock = (path: string) => {
    chmodSync(path, 0o700);
    for (const entry of readdirSync(path, { withFileTypes: true }))
      if (entry.isDirectory()) unlock(join(path, entry.name));
  };
  try {
    unlock(folder);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {}
}

import {
  type McpServer,
  RequestError,
  type SessionConfigOption,
  type SessionModeState,
} from "@agentclientprotocol/sdk";
import type { RunOptions } from "../../agent/run.js";
import { type Offer, offeredModels } from "../../model/offers.js";
import { loadSettings } from "../../settings/load.js";
import type { Tree } from "../../workspace/tree.js";
import { MODES, Permissions } from "../talk/modes.js";

/** What the user has chosen for one session in the editor: its mode, its model and its MCP servers. */
export class Choices {
  readonly permissions: Permissions;
  private models: Offer[] = [];
  private model?: Offer;
  private servers: McpServer[] = [];

  constructor(
    private readonly tree: Tree,
    private readonly given: RunOptions["settings"],
    approvesAll: boolean,
  ) {
    this.permissions = new Permissions(tree, approvesAll);
  }

  /** Looks for models. Settings that are wrong leave the list empty, and the first prompt says why. */
  async open(servers: McpServer[]): Promise<void> {
    this.servers = servers;
    try {
      const settings = loadSettings(this.tree.root, this.given);
      const { model, baseUrl } = settings;
      const named = model === undefined ? [] : [{ model, baseUrl, hint: "from your settings" }];
      this.models = [...named, ...(await offeredModels(settings)).filter((offer) => offer.model !== model)];
    } catch {
      this.models = [];
    }
  }

  get settings(): RunOptions["settings"] {
    const byName = (pairs: { name: string; value: string }[]) =>
      Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
    const mcpServers = Object.fromEntries(
      this.servers.map((server) => [
        server.name,
        "url" in server
          ? { url: server.url, headers: byName(server.headers) }
          : { command: server.command, args: server.args, env: byName(server.env) },
      ]),
    );
    return { ...this.given, mcpServers, ...(this.model && { model: this.model.model, baseUrl: this.model.baseUrl }) };
  }

  /** The protocol has two ways to offer modes, and an editor knows one or the other. */
  describe(): { modes: SessionModeState; configOptions: SessionConfigOption[] } {
    const { mode, modes } = this.permissions;
    const current = this.model ?? this.models[0];
    const select = (id: "mode" | "model", name: string) => ({ id, name, category: id, type: "select" as const });
    const models = this.models.map(({ model, hint }) => ({ value: model, name: model, description: hint }));
    return {
      modes: { currentModeId: mode, availableModes: modes.map((id) => ({ id, ...MODES[id] })) },
      configOptions: [
        { ...select("mode", "Mode"), currentValue: mode, options: modes.map((value) => ({ value, ...MODES[value] })) },
        ...(current ? [{ ...select("model", "Model"), currentValue: current.model, options: models }] : []),
      ],
    };
  }

  choose(what: string, value: unknown): void {
    const mode = what === "mode" && this.permissions.modes.find((one) => one === value);
    const model = what === "model" && this.models.find((offer) => offer.model === value);
    if (mode) this.permissions.mode = mode;
    else if (model) this.model = model;
    else throw RequestError.invalidParams({ [what]: value }, `there is no ${what} ${value}`);
  }
}

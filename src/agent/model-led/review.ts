import { KeyholeError } from "../../errors.js";
import type { Done } from "../loop.js";
import type { Run } from "../run-context.js";
import type { RunState } from "../state.js";

/** Shows a new or revised plan to whoever started the run, who may change it. */
export async function review({ host }: Run, { work }: RunState): Promise<Done> {
  const { proposed = [] } = work;
  const items = host.reviewPlan ? await host.reviewPlan(proposed) : proposed;
  if (!items)
    throw new KeyholeError("refused", "The plan was not approved. `keyhole resume --message TEXT` asks for another.");
  const text = items.map((item, at) => `${at + 1}. ${item}`).join("\n");
  return { move: "review", items, learned: items.length > 0 ? [{ kind: "plan", text, anchors: [] }] : [] };
}

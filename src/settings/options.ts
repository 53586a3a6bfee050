import { z } from "zod";
import { KeyholeError } from "../errors.js";
import { suggest } from "./load.js";
import { settingsSchema } from "./schema.js";

// A program that is not type-checked can hand the library anything.

const callback = z.custom((value) => typeof value === "function", "expected a function");
const object = z.custom<object>((value) => typeof value === "object" && value !== null, "expected an object");
const every = (names: string, schema: z.ZodType) =>
  Object.fromEntries(names.split(" ").map((name) => [name, schema.optional()]));

const optionsSchema = z.object({
  confirm: callback,
  settings: object.optional(),
  signal: z.instanceof(AbortSignal).optional(),
  dryRun: z.boolean().optional(),
  mentions: z.array(z.string()).optional(),
  hooks: z.array(object).optional(),
  ...every("file scope conversation runId message", z.string()),
  ...every("policy mcp", object),
  ...every("model onEvent reviewPlan askUser takeMessages readUnsaved", callback),
  ...every("approveTests approveEdit approveCommand approveAccess approveSettings", callback),
});

/** Refuses a run whose task or options cannot be what was meant. The values of settings are checked as they are loaded. */
export function checkOptions(task: unknown, options: unknown): void {
  if (typeof task !== "string") throw new KeyholeError("input", "The task must be a string.");
  if (task.trim() === "") throw new KeyholeError("input", "The task is empty. Say what should change.");
  const given = object.safeParse(options).data ?? {};
  refuseUnknown(given, optionsSchema, "an option");
  const { data, error } = optionsSchema.safeParse(given);
  const [issue] = error?.issues ?? [];
  if (issue?.path[0] === "confirm") {
    const advice = "a function that is asked before the first edit, test or download. `async () => true` approves all";
    throw new KeyholeError("input", `A run needs the option "confirm": ${advice}.`);
  }
  if (issue) {
    const why = issue.message.replace(/^Invalid input: /, "");
    throw new KeyholeError("input", `The option "${issue.path.join(".")}" is not valid: ${why}.`);
  }
  refuseUnknown(data?.settings ?? {}, settingsSchema, "a setting");
}

function refuseUnknown(given: object, { shape }: { shape: object }, what: string): void {
  const name = Object.keys(given).find((key) => !Object.hasOwn(shape, key));
  if (name === undefined) return;
  const isSetting = Object.hasOwn(settingsSchema.shape, name);
  const advice = isSetting ? 'Put it in "settings".' : suggest(name, Object.keys(shape));
  throw new KeyholeError("input", `"${name}" is not ${what}. ${advice}`);
}

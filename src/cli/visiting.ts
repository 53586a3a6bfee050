import { KeyholeError } from "../errors.js";
import type { Visiting } from "../lab/retention/cases.js";
import type { Task } from "../lab/tasks/task.js";
import type { Settings } from "../settings/schema.js";
import type { Call } from "./command.js";
import { settingFlags } from "./settings.js";
import { status } from "./terminal.js";

/** How `learn` and the simulator go through tasks. */
export function visiting({ signal, flags }: Call, { testTimeout }: Settings, tasks: Task[]): Visiting {
  if (settingFlags(flags).sandbox) {
    throw new KeyholeError(
      "input",
      "These tasks' tests cannot be run in the sandbox. Leave out --sandbox to run them.",
    );
  }
  return {
    ...{ signal, timeoutSeconds: testTimeout, onNotice: status },
    onTask: ({ id }, done) => status(`Task ${done + 1} of ${tasks.length}: ${id}`),
  };
}

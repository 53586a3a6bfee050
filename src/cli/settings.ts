import { type Settings, settingsSchema } from "../settings/schema.js";

/** The flags that are settings too. They are checked along with the other sources of settings. */
export function settingFlags(flags: object): Partial<Record<keyof Settings, unknown>> {
  return Object.fromEntries(Object.entries(flags).filter(([name]) => name in settingsSchema.shape));
}

import { loadSettings } from "./load.js";
import type { Settings } from "./schema.js";
import { distrustNotice, showSettings, trustSettings, untrustedSettings } from "./trust.js";

const warned = new Set<string>();

/** The settings for anything but a run. It says, once, what it left out for want of trust. */
export function settingsWithNotice(
  root: string,
  flags: Partial<Record<keyof Settings, unknown>>,
  warn: (text: string) => void,
): Settings {
  const settings = loadSettings(root, flags);
  const notice = distrustNotice(untrustedSettings(root));
  if (notice && !warned.has(notice)) {
    warned.add(notice);
    warn(notice);
  }
  return settings;
}

/** The settings for a run. Those of the tree that need trust are offered to the user, and left out without it. */
export async function settingsAfterAsking(
  root: string,
  flags: Partial<Record<keyof Settings, unknown>> | undefined,
  warn: (text: string) => void,
  approve?: (settings: string) => Promise<boolean>,
): Promise<Settings> {
  const untrusted = untrustedSettings(root);
  const notice = distrustNotice(untrusted);
  if (notice && (await approve?.(showSettings(untrusted)))) trustSettings(root, untrusted);
  else if (notice) warn(notice);
  return loadSettings(root, flags);
}

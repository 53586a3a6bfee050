import { homedir } from "node:os";
import { join } from "node:path";

/** Where downloaded models and their runtime live. Safe to delete. */
export function cacheFolder(env = process.env): string {
  if (env.KEYHOLE_CACHE) return env.KEYHOLE_CACHE;
  return join(env.XDG_CACHE_HOME || env.LOCALAPPDATA || join(homedir(), ".cache"), "keyhole");
}

export function userSettingsFile(env = process.env): string {
  return join(env.XDG_CONFIG_HOME || env.APPDATA || join(homedir(), ".config"), "keyhole", "keyhole.json");
}

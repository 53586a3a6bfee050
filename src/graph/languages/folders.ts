import { posix } from "node:path";

/** The tree's root is "". */
export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const baseNameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export function joinPath(...parts: string[]): string {
  return posix.join(...parts).replace(/^\.\/?$|\/$/, "");
}

/** The folder and all those above it, nearest first. */
export function foldersUpFrom(folder: string): string[] {
  return folder === "" ? [""] : [folder, ...foldersUpFrom(folderOf(folder))];
}

import { type FSWatcher, lstatSync, readdirSync, rmSync, statfsSync, watch, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { codeOf } from "../errors.js";
import { CLOSED_FOLDERS, INSTALLED_FOLDERS } from "./folders.js";
import { IGNORE_FILES } from "./ignores.js";
import { folderOf, type Listing, listFiles } from "./listing.js";
import { stateFile, type Tree } from "./tree.js";

/** A tree's files, and which of them may have changed since the last look. */
export interface Look extends Listing {
  mayHaveChanged(path: string): boolean;
}

export const lookAtAll = (tree: Tree): Look => ({ ...listFiles(tree), mayHaveChanged: () => true });

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. A shared or remote file system reports no change made elsewhere. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];
/** The kernel drops events when too many wait, and Node does not say so. This is well below its limit. */
const MOST_EVENTS = 4000;
/** Watches come from an allowance that the user's editor needs too. */
const MOST_FOLDERS = 5000;
/** Some changes raise no event, such as to the ignore rules of the user's git. */
const TRUSTED_MS = 60_000;
const MARKER_MS = 1000;
const UNWATCHED = new Set([...CLOSED_FOLDERS, ...INSTALLED_FOLDERS]);

let markers = 0;

/**
 * Spares a long-lived process from checking every file at each step. It needs Linux, which reports the events of all
 * folders in one order. In any doubt, a look covers the whole tree.
 */
export class TreeWatcher {
  private readonly folders = new Map<string, FSWatcher>();
  private touched = new Set<string>();
  private events = 0;
  /** Set while every change since it was made has been heard of. */
  private listing?: Listing;
  private listedAt = 0;
  private canWatch: boolean;

  constructor(private readonly tree: Tree) {
    this.canWatch = process.platform === "linux" && LOCAL_FILE_SYSTEMS.includes(statfsSync(tree.root).type);
  }

  async look(): Promise<Look> {
    const isRecent = this.listing !== undefined && performance.now() - this.listedAt < TRUSTED_MS;
    const hasLostEvents = this.folders.size > 0 && !((await this.hasCaughtUp()) && this.events < MOST_EVENTS);
    const known = isRecent && !hasLostEvents ? this.listing : undefined;
    const { touched } = this;
    [this.touched, this.events] = [new Set(), 0];
    if (known && this.leavesListing(known, touched)) return { ...known, mayHaveChanged: (path) => touched.has(path) };

    // A watch does not pass on to a folder that has replaced its own.
    for (const folder of this.folders.keys())
      if (hasLostEvents || foldersUpFrom(folder).some((one) => touched.has(one))) this.unwatch(folder);
    const look = lookAtAll(this.tree);
    this.listedAt = performance.now();
    // What happened in a folder before it was watched went unheard, so the next look is a whole one too.
    this.listing = this.canWatch && !this.watchAround(look.files) ? look : undefined;
    return look;
  }

  /** Makes the next look a whole one. */
  doubt(): void {
    this.listing = undefined;
  }

  close(): void {
    this.canWatch = false;
    this.doubt();
    for (const folder of this.folders.keys()) this.unwatch(folder);
  }

  /** Whether only listed files were changed, and temporary ones that are gone again. */
  private leavesListing({ files }: Listing, touched: ReadonlySet<string>): boolean {
    const listed = new Set(touched.size > 0 ? files : []);
    return [...touched].every((path) => {
      if (IGNORE_FILES.includes(posix.basename(path).toLowerCase()) || this.folders.has(path)) return false;
      const now = lstatSync(join(this.tree.root, path), { throwIfNoEntry: false });
      return listed.has(path) ? now?.isFile() : now === undefined;
    });
  }

  /** Events come late, but in order. So once that of a file written now has come, all earlier ones have. */
  private async hasCaughtUp(): Promise<boolean> {
    const name = `watch-${process.pid}-${markers++}`;
    const marker = stateFile(this.tree, name);
    let watcher: FSWatcher | undefined;
    let timer: NodeJS.Timeout | undefined;
    const heard = await new Promise<boolean>((resolve) => {
      timer = setTimeout(resolve, MARKER_MS, false);
      watcher = watch(dirname(marker), (_, file) => file === name && resolve(true));
      writeFileSync(marker, "");
      rmSync(marker);
    }).catch(() => false);
    clearTimeout(timer);
    watcher?.close();
    return heard;
  }

  /** Watches the folders of these files, and those beside them that may come to hold one. Says whether any is new. */
  private watchAround(files: readonly string[]): boolean {
    const before = this.folders.size;
    const listed = new Set(["", ...[...new Set(files.map(folderOf))].flatMap(foldersUpFrom)]);
    const visit = (folder: string) => {
      if (!this.folders.has(folder)) this.watchFolder(folder);
      const entries = readdirSync(join(this.tree.root, folder), { withFileTypes: true });
      // A folder whose files are all unlisted is an ignored one, such as a build's output.
      if (!listed.has(folder) && entries.some((entry) => entry.isFile())) return;
      for (const entry of entries)
        if (entry.isDirectory() && !UNWATCHED.has(entry.name) && this.canWatch) visit(posix.join(folder, entry.name));
    };
    try {
      visit("");
    } catch (error) {
      // The allowance has run out, or a folder cannot be read.
      if (!codeOf(error)) throw error;
      this.close();
    }
    return !this.canWatch || this.folders.size > before;
  }

  private watchFolder(folder: string): void {
    const watcher = watch(join(this.tree.root, folder), { persistent: false }, (_, name) => {
      if (++this.events < MOST_EVENTS && !UNWATCHED.has(name ?? "")) this.touched.add(posix.join(folder, name ?? ""));
    });
    this.folders.set(
      folder,
      watcher.on("error", () => this.close()),
    );
    if (this.folders.size > MOST_FOLDERS) this.close();
  }

  private unwatch(folder: string): void {
    this.folders.get(folder)?.close();
    this.folders.delete(folder);
  }
}

const foldersUpFrom = (folder: string): string[] => (folder ? [folder, ...foldersUpFrom(folderOf(folder))] : []);

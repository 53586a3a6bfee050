/** What one command may do. Paths are real and absolute. All that is not named can be read, and not changed. */
export interface Rules {
  root: string;
  writable: string[];
  /** May not be changed or made, although they lie in a writable folder. */
  closed: string[];
  /** May not be read either. */
  hidden: string[];
  /** What to show in place of a hidden file, by its path. A mechanism with no mounts shows nothing. */
  standIns: Map<string, string>;
  /** Paths that the command needs, which a `/tmp` of its own must not cover. */
  needed: string[];
  hasNetwork: boolean;
  ports: number[];
  sockets: string[];
  /** Where to note which of the tree's files the command changes. Only for a mechanism that `isSupervised`. */
  writeLog: string | undefined;
}

/** One of the system's ways to confine a process. */
export interface Mechanism {
  name: string;
  platform: NodeJS.Platform;
  /** What it does about the network, for the summary. */
  network: string;
  /** It can show a command other files than the machine has. `/tmp` is then the run's temporary folder. */
  hasMounts: boolean;
  /** Its launcher logs what a command writes, and ends all that it started when descriptor 3 is closed. */
  isSupervised: boolean;
  /** Tries it. Returns why it does not work here, if it does not. */
  probe(): string | undefined;
  /** Prepares for the commands of one run. It may keep files in `folder`, and commands may write to `temporary`. */
  start(folder: string, temporary: string): Promise<Session>;
}

export interface Session {
  /** The words to put before a command's own. */
  launcher(rules: Rules): Promise<string[]>;
  end(): Promise<void>;
}

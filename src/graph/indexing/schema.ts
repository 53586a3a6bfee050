import { LANGUAGES } from "../languages/table.js";
import type { EdgeKind } from "../symbol.js";
import { TERMS_FORMAT } from "../terms.js";

/** Raise this with any change to the tables, or to what is extracted or how it is resolved. */
const INDEX_FORMAT = 8;

export const INDEX_VERSION = (INDEX_FORMAT * 1000 + TERMS_FORMAT) * 100 + LANGUAGES.length;

/** A symbol's id is its file's id times this, plus its place in the file. So a change renumbers no other file. */
export const IDS_PER_FILE = 0x10000;

/** An edge's `code` is twice its place here, plus one if it is guessed. The other kinds are derived when read. */
export const STORED_KINDS: readonly EdgeKind[] = [
  "imports",
  "calls",
  "instantiates",
  "extends",
  "implements",
  "overrides",
  "references",
  "http",
];

/** `http` is the last kind, so the codes from here up are its own. */
export const HTTP_CODE = 2 * STORED_KINDS.indexOf("http");
/** The row of `resolutions` and `unresolved` that stands for all HTTP links. No file has this id. */
export const HTTP_RESOLUTION = 0;

export const SCHEMA = `
  CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    stamp TEXT NOT NULL,
    hash TEXT NOT NULL,
    skipped TEXT,
    symbols INTEGER NOT NULL
  );
  CREATE TABLE symbols (
    id INTEGER PRIMARY KEY,
    parent INTEGER,
    name TEXT NOT NULL,
    last_name TEXT NOT NULL,
    kind TEXT NOT NULL,
    start_line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    signature TEXT NOT NULL
  );
  CREATE INDEX symbols_by_name ON symbols (last_name);
  CREATE TABLE edges (source INTEGER, target INTEGER, code INTEGER, PRIMARY KEY (source, target, code)) WITHOUT ROWID;
  CREATE INDEX edges_by_target ON edges (target);
  CREATE TABLE terms (file INTEGER PRIMARY KEY, block BLOB NOT NULL);
  CREATE TABLE http_links (source INTEGER, target INTEGER, guessed INTEGER, method TEXT, route TEXT);

  -- What only a refresh reads.
  CREATE TABLE facts (file INTEGER PRIMARY KEY, outline TEXT NOT NULL, shared TEXT NOT NULL, refs TEXT NOT NULL);
  CREATE TABLE shared (slot TEXT, file INTEGER, chain TEXT, PRIMARY KEY (slot, file, chain)) WITHOUT ROWID;
  CREATE TABLE resolutions (file INTEGER PRIMARY KEY, edges INTEGER NOT NULL, lookups BLOB NOT NULL);
  CREATE TABLE unresolved (file INTEGER PRIMARY KEY);
  CREATE TABLE http_sites (file INTEGER PRIMARY KEY, sites TEXT NOT NULL);
  CREATE TABLE http_definitions (file INTEGER PRIMARY KEY, definitions TEXT NOT NULL);
`;

/** The least and greatest id that a file's symbols can have. */
export const idRange = (file: number): [number, number] => [file * IDS_PER_FILE, (file + 1) * IDS_PER_FILE - 1];

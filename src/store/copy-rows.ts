import type { Database } from "./database.js";

// These work on a database with another of the same format attached as `stored`, whatever its tables are.
// Turn the checking of foreign keys off first.

/** Adds every row of `stored` to the main database. Numbered rows get new numbers, and foreign keys follow them. */
export function copyRows(db: Database): void {
  const tables = tablesOf(db);
  const keys = new Map(tables.map((table) => [table, numberedKey(db, table)]));
  const lastNumbers = new Map(
    tables.map((table) => {
      const sql = `SELECT ifnull(max(rowid), 0) AS last FROM main."${table}"`;
      return [table, keys.get(table) ? db.get<{ last: number }>(sql)?.last : 0];
    }),
  );
  for (const table of tables) {
    const parents = new Map(foreignKeys(db, table).map(({ column, parent }) => [column, parent]));
    const values = columnsOf(db, table).map(({ name }) => {
      const shift = lastNumbers.get(parents.get(name) ?? (name === keys.get(table) ? table : ""));
      return shift ? `"${name}" + ${shift}` : `"${name}"`;
    });
    // What is keyed by its content, such as a hash, may be in both.
    db.exec(
      `INSERT INTO main."${table}" SELECT ${values.join()} FROM stored."${table}" WHERE true ON CONFLICT DO NOTHING`,
    );
  }
}

/** Deletes the rows of `stored` that refer, at any remove, to a row that is gone. */
export function deleteOrphans(db: Database): void {
  const deleted = tablesOf(db).flatMap((table) =>
    foreignKeys(db, table).map(({ column, parent, parentColumn }) => {
      const kept = `SELECT "${parentColumn ?? columnsOf(db, parent).find(({ pk }) => pk)?.name}" FROM stored."${parent}"`;
      return db.run(`DELETE FROM stored."${table}" WHERE "${column}" NOT NULL AND "${column}" NOT IN (${kept})`)
        .changes;
    }),
  );
  if (deleted.some((count) => count > 0)) deleteOrphans(db);
}

function tablesOf(db: Database): string[] {
  const sql = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'";
  return db.all<{ name: string }>(sql).map(({ name }) => name);
}

function columnsOf(db: Database, table: string) {
  return db.all<{ name: string; type: string; pk: number }>("SELECT * FROM pragma_table_info(?, 'main')", table);
}

function foreignKeys(db: Database, table: string) {
  return db.all<{ column: string; parent: string; parentColumn: string | null }>(
    `SELECT "from" AS "column", "table" AS parent, "to" AS parentColumn FROM pragma_foreign_key_list(?, 'main')`,
    table,
  );
}

/** The column by which SQLite numbers a table's rows, if it has one. */
function numberedKey(db: Database, table: string): string | undefined {
  const [key, other] = columnsOf(db, table).filter(({ pk }) => pk > 0);
  return key?.type === "INTEGER" && !other ? key.name : undefined;
}

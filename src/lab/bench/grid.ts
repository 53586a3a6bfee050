/** The values to try for each setting. An entry of `without` is the mechanisms to leave out together. */
export interface Axes {
  policy?: string[];
  window?: string[];
  lead?: string[];
  reset?: string[];
  handoff?: string[];
  protocol?: string[];
  without?: string[][];
}

export interface Cell {
  label: string;
  /** As flags, so they are yet to be checked. */
  settings: Record<string, unknown>;
}

/** Every combination. Each is also run with nothing left out, and that comes first. Labels name only what varies. */
export function cellsOf({ without, ...others }: Axes): Cell[] {
  const axes = Object.entries(others).map(([name, values = []]) =>
    [...new Set(values)].map(
      (value): Cell => ({ label: name === "policy" ? value : `${name} ${value}`, settings: { [name]: value } }),
    ),
  );
  const sets = new Map([[], ...(without ?? [])].map((names) => [names.toSorted().join("+"), names.toSorted()]));
  const omissions = [...sets].map(([label, names]) => ({
    label: label ? `without ${label}` : "",
    settings: without ? { without: names } : {},
  }));
  const cells = [...axes, omissions]
    .filter((axis) => axis.length > 0)
    .reduce(
      (combined, axis) =>
        combined.flatMap((cell) =>
          axis.map(({ label, settings }) => ({
            label: [cell.label, axis.length > 1 && label].filter(Boolean).join(", "),
            settings: { ...cell.settings, ...settings },
          })),
        ),
      [{ label: "", settings: {} }],
    );
  return cells.map((cell) => ({ ...cell, label: cell.label || "baseline" }));
}

import { type Component, fuzzyFilter, Input, matchesKey, type SelectItem, SelectList } from "@mariozechner/pi-tui";
import { out, plain } from "../../terminal.js";
import { LIST_THEME } from "./theme.js";

/** Something that the user is asked. It settles with undefined if they cancel. */
export interface Question {
  title: string;
  /** Whether letters are meant for it. If not, they go on into the message that the user is writing. */
  takesText: boolean;
  body: Pick<Component, "render"> & { handleInput(data: string): void; focused?: boolean };
}

export type Settle = (answer: string | undefined) => void;

const ROWS = 10;
const WIDE_LABELS = { minPrimaryColumnWidth: 20, maxPrimaryColumnWidth: 70 };

function listOf(items: SelectItem[], settle: Settle): SelectList {
  const list = new SelectList(items, ROWS, LIST_THEME, WIDE_LABELS);
  list.onSelect = ({ value }) => settle(value);
  return list;
}

export function choiceOf(title: string, options: string[], settle: Settle): Question {
  const items = options.map((value) => ({ value, label: value }));
  return { title, takesText: false, body: listOf(items, settle) };
}

export function textOf(title: string, initial: string, settle: Settle): Question {
  const input = new Input();
  input.handleInput(`\x1b[200~${initial}\x1b[201~`);
  input.onSubmit = settle;
  return { title, takesText: true, body: input };
}

/** A list that narrows as the user types. */
export function pickerOf(title: string, choices: SelectItem[], settle: Settle): Question {
  const oneLine = (text = "") => plain(text).replace(/\s+/g, " ");
  const items = choices.map(({ value, label, description }) => ({
    value,
    label: oneLine(label),
    description: oneLine(description),
  }));
  const filter = new Input();
  let list = listOf(items, settle);
  const body = {
    render: (width: number) => [
      ...filter.render(width),
      ...(list.getSelectedItem() ? list.render(width) : [out.dim("  Nothing matches")]),
    ],
    handleInput(data: string) {
      if (matchesKey(data, "up") || matchesKey(data, "down") || matchesKey(data, "enter"))
        return list.handleInput(data);
      filter.handleInput(data);
      list = listOf(
        fuzzyFilter(items, filter.getValue(), ({ label }) => label),
        settle,
      );
    },
  };
  return { title, takesText: true, body };
}

/** `input`: bad usage, setting or input. `model`: no usable model. `refused`: it ran, and the answer is no. */
export type ErrorKind = "input" | "model" | "refused";

/** A failure that the user can act on. Its message says what happened and what to do next. */
export class KeyholeError extends Error {
  override readonly name = "KeyholeError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a write failed for want of room, as the system or SQLite puts it. SQLite has no word of its own for a quota. */
export function isOutOfRoom(error: unknown): boolean {
  const code = codeOf(error) ?? "";
  return /^(ENOSPC|EDQUOT|EFBIG)$/.test(code) || /disk is full|disk I\/O error/.test(messageOf(error));
}

/** The `code` of a system or SQLite error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Undefined if the system refuses, as it does for a file that is unreadable or a disk that is full. */
export function ifPossible<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (codeOf(error)) return undefined;
    throw error;
  }
}

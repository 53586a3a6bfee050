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

/** The `code` of a system or SQLite error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

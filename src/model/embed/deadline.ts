import { KeyholeError } from "../../errors.js";

/** Runs `work` until the caller aborts or the time is up. Then it fails with the caller's reason, or with `late`. */
export async function within<T>(
  seconds: number,
  late: string,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = AbortSignal.timeout(seconds * 1000);
  try {
    return await work(signal ? AbortSignal.any([signal, deadline]) : deadline);
  } catch (error) {
    signal?.throwIfAborted();
    throw deadline.aborted ? new KeyholeError("model", late) : error;
  }
}

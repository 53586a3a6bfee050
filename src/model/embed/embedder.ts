export interface Embedder {
  /** Vectors can be compared only if their embedders' ids are equal. */
  id: string;
  /** One vector a text: of unit length, or all zeros for a text with no known token. */
  embed(texts: string[]): Promise<Float32Array[]>;
}

export interface EmbedderOptions {
  baseUrl?: string;
  apiKey?: string;
  signal?: AbortSignal;
}

export type OpenEmbedder = (name: string, options: EmbedderOptions) => Promise<Embedder>;

/** Scales a vector to unit length, in place. Zeros stay zeros. */
export function normalize(vector: Float32Array): Float32Array {
  let squares = 0;
  for (let index = 0; index < vector.length; index++) squares += (vector[index] as number) ** 2;
  const scale = squares > 0 ? 1 / Math.sqrt(squares) : 0;
  for (let index = 0; index < vector.length; index++) vector[index] = (vector[index] as number) * scale;
  return vector;
}

/** The cosine of two vectors of unit length. */
export function similarity(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] ?? 0) * (b[at] ?? 0);
  return sum;
}

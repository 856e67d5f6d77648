export interface Embedder {
  /** One vector for each text, and the number of input tokens if a provider reported it. */
  embed(texts: string[], signal: AbortSignal): Promise<{ vectors: number[][]; token_count?: number }>;
  close?(): Promise<unknown>;
}

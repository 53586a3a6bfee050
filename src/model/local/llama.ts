/** The parts of node-llama-cpp that Keyhole uses. It is installed on first use, so its own types are not at hand. */
export interface LlamaLibrary {
  getLlama(options: {
    gpu: "auto" | false;
    build: "never";
    skipDownload: true;
    progressLogs: false;
    logLevel: "error";
    logger(level: string, message: string): void;
  }): Promise<Llama>;
}

export interface Llama {
  readonly cpuMathCores: number;
  maxThreads: number;
  loadModel(options: {
    modelPath: string;
    loadSignal?: AbortSignal;
    gpuLayers: { fitContext: { contextSize: number } };
  }): Promise<LlamaModel>;
  getVramState(): Promise<{ free: number }>;
  dispose(): Promise<void>;
}

export interface LlamaModel {
  readonly trainContextSize: number;
  readonly tokens: {
    bos: number | null;
    bosString: string | null;
    eosString: string | null;
    shouldPrependBosToken: boolean;
  };
  /** Of the weights, in bytes. */
  readonly size: number;
  readonly gpuLayers: number;
  readonly fileInsights: {
    totalParameters: number;
    totalLayers: number;
    estimateContextResourceRequirements(options: { contextSize: number; modelGpuLayers: number; swaFullCache: true }): {
      cpuRam: number;
      gpuVram: number;
    };
  };
  readonly fileInfo: {
    metadata: {
      general: { architecture: string };
      tokenizer: { chat_template?: string; ggml: { model: string; tokens: string[] } };
    };
  };
  tokenize(text: string, specialTokens: boolean): number[];
  getTokenAttributes(token: number): { control: boolean; userDefined: boolean };
  isEogToken(token: number): boolean;
  createContext(options: {
    contextSize: number;
    threads: number;
    swaFullCache: true;
  }): Promise<{ getSequence(options: { checkpoints: { max: number; interval: false } }): LlamaSequence }>;
}

export interface Sampling {
  temperature: number;
  topK?: number;
  topP?: number;
  minP?: number;
  seed?: number;
}

export interface Wanted {
  token?: true;
  probabilities?: true;
  options: Sampling;
}

export type Evaluated = { next: { token?: number | null; probabilities?: Map<number, number> } } | undefined;

export interface LlamaSequence {
  readonly contextTokens: number[];
  /** True of hybrid and recurrent models, whose state cannot be cut back cheaply. */
  readonly needsCheckpoints: boolean;
  eraseContextTokenRanges(ranges: { start: number; end: number }[]): Promise<void>;
  takeCheckpoint(): Promise<void>;
  controlledEvaluate(input: (number | [number, { generateNext: Wanted }])[]): Promise<Evaluated[]>;
  saveStateToFile(path: string): Promise<unknown>;
  loadStateFromFile(path: string, risk: { acceptRisk: true }): Promise<void>;
}

/** From @huggingface/jinja, which comes with node-llama-cpp. */
export type JinjaTemplate = new (source: string) => { render(values: Record<string, unknown>): string };

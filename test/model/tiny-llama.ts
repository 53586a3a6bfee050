const WIDTH = 32;

function safetensors(tensors: Record<string, number[]>): Buffer {
  const header = { __metadata__: { format: "pt" } };
  const data = [];
  let offset = 0;
  for (const [name, shape] of Object.entries(tensors)) {
    // Every value is its row's number, which shows where each row went.
    const values = Float32Array.from({ length: shape[0] * (shape[1] ?? 1) }, (_, at) =>
      Math.floor(at / (shape[1] ?? 1)),
    );
    const brainFloats = Uint16Array.from(new Uint32Array(values.buffer), (bits) => bits >>> 16);
    header[name] = { dtype: "BF16", shape, data_offsets: [offset, offset + brainFloats.byteLength] };
    offset += brainFloats.byteLength;
    data.push(Buffer.from(brainFloats.buffer));
  }
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...data]);
}

/** The files of a one-layer model in the style of Llama 3, in two shards. */
export function tinyLlama(config = {}) {
  const inLayer = (names, shape) => Object.fromEntries(names.map((name) => [`model.layers.0.${name}.weight`, shape]));
  const matrices = [
    ...["q", "k", "v", "o"].map((x) => `self_attn.${x}_proj`),
    ...["gate", "up", "down"].map((x) => `mlp.${x}_proj`),
  ];
  const Regex = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
  return {
    "config.json": JSON.stringify({
      model_type: "llama",
      vocab_size: 6,
      hidden_size: WIDTH,
      intermediate_size: WIDTH,
      num_hidden_layers: 1,
      num_attention_heads: 4,
      max_position_embeddings: 64,
      rms_norm_eps: 1e-5,
      rope_theta: 500_000,
      rope_scaling: { rope_type: "llama3", factor: 8 },
      ...config,
    }),
    "tokenizer.json": JSON.stringify({
      added_tokens: [{ id: 4, content: "<s>", special: true }],
      pre_tokenizer: {
        type: "Sequence",
        pretokenizers: [
          { type: "Split", pattern: { Regex } },
          { type: "ByteLevel", use_regex: false },
        ],
      },
      post_processor: { single: [{ SpecialToken: { id: "<s>" } }] },
      model: { type: "BPE", vocab: { a: 0, b: 1, ab: 2, ["__proto__"]: 3 }, merges: [["a", "b"]] },
    }),
    "tokenizer_config.json": JSON.stringify({ bos_token: { content: "<s>" } }),
    "chat_template.jinja": "{{ messages }}",
    "model-00001-of-00002.safetensors": safetensors({
      "model.embed_tokens.weight": [6, WIDTH],
      ...inLayer(matrices, [WIDTH, WIDTH]),
    }),
    "model-00002-of-00002.safetensors": safetensors({
      "model.norm.weight": [WIDTH],
      ...inLayer(["input_layernorm", "post_attention_layernorm"], [WIDTH]),
    }),
  };
}

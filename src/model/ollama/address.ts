const DEFAULT_PORT = "11434";

/** Where Ollama's own client would connect, given `OLLAMA_HOST`. */
export function ollamaAddress(variable = process.env.OLLAMA_HOST ?? ""): string {
  const value = variable.replace(/^[\s"']+|[\s"']+$/g, "");
  if (value === "ollama.com") return "https://ollama.com:443";
  const [, scheme, authority = "", path = ""] = /^(?:(https?):\/\/)?([^/]*)(.*)$/s.exec(value) ?? [];
  const bareIpv6 = !authority.startsWith("[") && authority.split(":").length > 2;
  const [, host = "", port = ""] = /^(\[.*\]|[^:]*):?(.*)$/s.exec(bareIpv6 ? `[${authority}]` : authority) ?? [];
  const fallback = scheme === undefined ? DEFAULT_PORT : scheme === "https" ? "443" : "80";
  const usable = /^\d+$/.test(port) && Number(port) < 2 ** 16;
  // A server that listens everywhere is reached on loopback.
  const reachable = host === "" || host === "0.0.0.0" ? "127.0.0.1" : host === "[::]" ? "[::1]" : host;
  return `${scheme ?? "http"}://${reachable}:${usable ? port : fallback}${path.replace(/\/+$/, "")}`;
}

// Settings hold grants and the sandbox acts on them, so this sits below both.

/** What the user has opened in the sandbox. The setting `sandboxAllow` has this shape. */
export interface Grant {
  network?: boolean | undefined;
  /** Of this machine's own servers. */
  ports?: number[] | undefined;
  sockets?: string[] | undefined;
  read?: string[] | undefined;
  write?: string[] | undefined;
  variables?: string[] | undefined;
  /** For the `fetch` tool. */
  hosts?: string[] | undefined;
  /** Of MCP servers. */
  tools?: string[] | undefined;
}

/** A grant that opens all that any of these does. */
export function joinGrants(...grants: Grant[]): Grant {
  const lists = (["ports", "sockets", "read", "write", "variables", "hosts", "tools"] as const)
    .map((name) => [name, [...new Set(grants.flatMap((grant): unknown[] => grant[name] ?? []))]] as const)
    .filter(([, list]) => list.length > 0);
  return { ...(grants.some(({ network }) => network) && { network: true }), ...Object.fromEntries(lists) };
}

/** Whether the hosts and tools that are wanted are open already. */
export function isGranted({ hosts = [], tools = [] }: Grant, open: Grant): boolean {
  return (
    hosts.every((host) => open.network || open.hosts?.includes(host)) &&
    tools.every((tool) => open.tools?.includes(tool))
  );
}

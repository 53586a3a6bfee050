import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, Server } from "node:net";
import { pipeline } from "node:stream";

/** A socket stays in the network where it was made, whichever process it is then handed to. */
const HAND_OVER = `const server = require("node:net").createServer();
  server.listen(Number(process.argv[1]), () => process.send("listening", server, () => process.exit()));`;

/**
 * Makes a port of the sandbox's loopback lead to the same port of the machine's. `launcher` starts a program in the
 * sandbox's network. Undefined if a command already listens there.
 */
export async function forwardPort(port: number, [program = "", ...words]: string[]): Promise<Server | undefined> {
  const child = spawn(program, [...words, process.execPath, "-e", HAND_OVER, String(port)], {
    env: {},
    stdio: ["ignore", "ignore", "ignore", "pipe", "ipc"],
  });
  const [, server] = await Promise.race([once(child, "message"), once(child, "close")]);
  if (!(server instanceof Server)) return undefined;
  return server.on("connection", (inside) => {
    // A client may close its side and still wait for the answer.
    inside.allowHalfOpen = true;
    pipeline(inside, connect({ host: "localhost", port, allowHalfOpen: true }), inside, () => {});
  });
}

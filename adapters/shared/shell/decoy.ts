import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Host } from "@tiller/runtime/ports/host";
import type { Decoy } from "@tiller/runtime/ports/shell";
import { quote } from "@tiller/runtime/support/text";

export async function openDecoy({ system }: Host, path: string | undefined): Promise<Decoy> {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(path ? { path } : { host: "127.0.0.1", port: 0 }), "listening");
  const address = path ? { path } : { host: "127.0.0.1", port: (server.address() as AddressInfo).port };
  const script = `import("node:net").then((net) => net.connect(${JSON.stringify(address)}, () => process.exit(0)))`;
  return {
    call: [process.execPath, system.runtime === "deno" ? "eval" : "-e", script].map(quote).join(" "),
    program: process.execPath,
    close: () => void server.close(),
  };
}

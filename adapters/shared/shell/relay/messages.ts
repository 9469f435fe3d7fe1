export interface Listener {
  /** The socket's inode, which tells it from an earlier one on the same port. */
  id: string;
  address: string;
  port: number;
}

/** Lines of JSON, to the relay program. Each is answered with a `Report`. */
export interface Order {
  /** A host port to stand in for. */
  offer?: number;
  /** The sandbox's sockets that are to have a door. Any other door closes. */
  open?: Listener[];
}

export interface Report {
  failure?: string;
}

/** The Unix socket that leads to a port: "in" to one in the sandbox, "out" to one on the host. */
export function doorPath(folder: string, direction: "in" | "out", name: string | number): string {
  return `${folder}/${direction}-${name}`;
}

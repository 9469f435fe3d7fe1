import type { Rule } from "../layout.ts";

/** What the Landlock program applies to itself before it becomes the launcher. */
export interface Plan {
  /**
   * "loopback" also brings up the interface of a new network namespace. "alone" has no namespaces. "scope" only shuts
   * abstract sockets, for another sandbox to do the rest.
   */
  mode: "namespaces" | "loopback" | "alone" | "scope";
  rules: readonly Rule[];
  temp: string;
  network: boolean;
}

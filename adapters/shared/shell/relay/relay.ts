import { mkdtempSync } from "node:fs";
import type { Host } from "@tiller/runtime/ports/host";
import type { Child } from "@tiller/runtime/ports/processes";
import { codeOf, messageOf } from "@tiller/runtime/support/errors";
import { encode, lineSplitter } from "@tiller/runtime/support/text";
import type { Loopback } from "../loopback.ts";
import { ownProgram, startHelper } from "../programs.ts";
import { type Bridge, bridge } from "./bridge.ts";
import { lineageOfSocket, listeningSockets } from "./listeners.ts";
import { doorPath, type Listener, type Order, type Report } from "./messages.ts";

/** Listing sockets costs the kernel several milliseconds, so the pace slackens while nothing changes. */
const SURVEY_MS = { first: 200, step: 20, last: 1000 };
const MAX_PORTS_PER_JOB = 32;

interface Watch {
  onListening(url: string): void;
  /** By the port inside the sandbox. */
  forwarded: Map<number, { id: string; bridge: Bridge }>;
}

/** Carries connections between the host's loopback and the sandbox's, through the relay program. */
export class Relay {
  readonly #host: Host;
  readonly #child: Child;
  readonly #folder: string;
  readonly #warn: (text: string) => void;
  readonly #admitted = new Map<number, Bridge>();
  /** Ports that the relay program listens on, which lead nowhere once they are no longer admitted. */
  readonly #offered = new Set<number>();
  /** By the process that each job descends from. */
  readonly #watches = new Map<number, Watch>();
  /** For each socket that listens, the process that holds it and that process's ancestors. */
  #lineages = new Map<string, number[]>();
  #pause = SURVEY_MS.first;
  #ended = false;
  readonly #linesIn = lineSplitter();
  #onReport: ((report: Report) => void) | undefined;
  #queue: Promise<void> = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;

  static async start(host: Host, loopback: Loopback, warn: (text: string) => void): Promise<Relay> {
    if (!host.grants.network) throw new Error("Deno was started without --allow-net");
    if (!host.grants.canWrite("/tmp")) throw new Error("Deno was started without --allow-write=/tmp");
    // Every sandbox that has a loopback has a /tmp of its own, so none sees this folder.
    const folder = mkdtempSync("/tmp/tiller-relay-");
    const program = ownProgram(host, "relay", ["net", `read=${folder}`, `write=${folder}`]);
    const argv = [...(await loopback.enter()), ...program, folder];
    const { child } = await startHelper(host, argv, (bytes) => relay.#read(bytes));
    const relay: Relay = new Relay(host, child, folder, warn);
    return relay;
  }

  private constructor(host: Host, child: Child, folder: string, warn: (text: string) => void) {
    this.#host = host;
    this.#child = child;
    this.#folder = folder;
    this.#warn = warn;
    void child.exited.then(() => {
      this.#ended = true;
      this.#onReport?.({});
    });
  }

  /** Makes these ports of the host, and no others, answer on the sandbox's loopback. */
  admit(ports: readonly number[]): Promise<void> {
    return this.#inTurn(async () => {
      for (const [port, door] of this.#admitted) {
        if (!ports.includes(port) && this.#admitted.delete(port)) door.close();
      }
      for (const port of ports) {
        if (this.#admitted.has(port)) continue;
        const path = doorPath(this.#folder, "out", port);
        this.#admitted.set(port, await bridge({ path }, { host: "localhost", port, autoSelectFamily: true }));
        if (this.#offered.has(port)) continue;
        this.#offered.add(port);
        const { failure } = await this.#ask({ offer: port });
        if (failure) this.#warn(failure);
      }
    });
  }

  /** Forwards the ports that descendants of `pid` listen on, until the returned function is called. */
  forward(pid: number, onListening: (url: string) => void): () => void {
    const watch: Watch = { onListening, forwarded: new Map() };
    this.#watches.set(pid, watch);
    this.#pause = SURVEY_MS.first;
    this.#surveyIn(0);
    return () => {
      this.#watches.delete(pid);
      for (const { bridge } of watch.forwarded.values()) bridge.close();
    };
  }

  close(): void {
    for (const door of this.#admitted.values()) door.close();
    this.#child.endInput();
  }

  #read(bytes: Uint8Array): void {
    for (const line of this.#linesIn(bytes)) this.#onReport?.(JSON.parse(line));
  }

  async #ask(order: Order): Promise<Report> {
    if (this.#ended) throw new Error("the relay has ended. Resume the session to start another.");
    this.#child.setIdle(false);
    const report = await new Promise<Report>((resolve) => {
      this.#onReport = resolve;
      this.#child.write(encode(`${JSON.stringify(order)}\n`));
    });
    this.#child.setIdle(true);
    return report;
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(work).catch((error) => this.#warn(`Forwarding a port failed: ${messageOf(error)}`));
    return this.#queue;
  }

  #surveyIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.#watches.size > 0) void this.#inTurn(() => this.#survey());
    }, ms).unref();
  }

  async #survey(): Promise<void> {
    const listeners = await listeningSockets(this.#host, this.#child.pid);
    const lineages = new Map<string, number[]>();
    for (const { id } of listeners) lineages.set(id, this.#lineages.get(id) ?? (await lineageOfSocket(this.#host, id)));
    const isSame = lineages.size === this.#lineages.size && listeners.every(({ id }) => this.#lineages.has(id));
    this.#pause = isSame ? Math.min(this.#pause + SURVEY_MS.step, SURVEY_MS.last) : SURVEY_MS.first;
    this.#lineages = lineages;
    await this.#ask({ open: listeners });
    for (const [pid, watch] of this.#watches) {
      const own = listeners.filter(({ id }) => lineages.get(id)?.includes(pid));
      for (const [port, { id, bridge }] of watch.forwarded) {
        if (own.some((listener) => listener.id === id)) continue;
        bridge.close();
        watch.forwarded.delete(port);
      }
      for (const listener of own) {
        if (watch.forwarded.has(listener.port) || watch.forwarded.size >= MAX_PORTS_PER_JOB) continue;
        const opened = await this.#expose(listener);
        watch.forwarded.set(listener.port, { id: listener.id, bridge: opened });
        if (this.#watches.get(pid) === watch) watch.onListening(`http://127.0.0.1:${opened.port}`);
        else opened.close();
      }
    }
    this.#surveyIn(this.#pause);
  }

  /** On the same port where the host has it free, since pages often name their own. */
  async #expose({ id, port }: Listener): Promise<Bridge> {
    const door = { path: doorPath(this.#folder, "in", id) };
    try {
      return await bridge({ host: "127.0.0.1", port }, door);
    } catch (error) {
      if (codeOf(error) !== "EADDRINUSE" && codeOf(error) !== "EACCES") throw error;
      return bridge({ host: "127.0.0.1", port: 0 }, door);
    }
  }
}

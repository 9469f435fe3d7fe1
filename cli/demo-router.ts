import type { Client } from "@tiller/runtime/protocol/client";
import type { CliContext } from "./command.ts";

type Demo = Pick<CliContext, "client" | "cwd">;

/** Lets one interface show the user's sessions and the demo's, which have a runtime and a home of their own. */
export class DemoRouter implements Client {
  readonly #own: Client;
  readonly #demos: Demo[] = [];
  readonly #bySession = new Map<string, Client>();

  constructor(own: Client) {
    this.#own = own;
  }

  send: Client["send"] = async (session, command) => {
    const client = this.#clientOf(session);
    const reply = await client.send(session, command);
    if (command.type === "fork" && client !== this.#own) this.#bySession.set((reply as { id: string }).id, client);
    return reply;
  };

  subscribe: Client["subscribe"] = (session, subscription) => this.#clientOf(session).subscribe(session, subscription);
  close: Client["close"] = () => this.#own.close();

  request: Client["request"] = async (request) => {
    const { type, id = "", cwd } = request as { type: string; id?: string; cwd?: string };
    const demo = type === "create_session" ? this.#demos.find((known) => known.cwd === cwd) : undefined;
    const reply = await (demo?.client ?? this.#clientOf(id)).request(request);
    if (demo) this.#bySession.set((reply as { id: string }).id, demo.client);
    return reply;
  };

  add<Added extends Demo>(demo: Added): Added {
    this.#demos.push(demo);
    return demo;
  }

  isDemo(session: string): boolean {
    return this.#bySession.has(session);
  }

  async closeDemos(): Promise<void> {
    await Promise.all(this.#demos.map(({ client }) => client.close()));
  }

  #clientOf(session: string): Client {
    return this.#bySession.get(session) ?? this.#own;
  }
}

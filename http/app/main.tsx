import { messageOf } from "@tiller/runtime/support/errors";
import { render } from "preact";
import { call } from "../connection.ts";
import { HttpError } from "../errors.ts";
import { App } from "./app.ts";
import { pressShortcut } from "./keys.ts";
import { applyLook } from "./look.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";
import { keep, onKept, recall } from "./stored.ts";

const url = new URL(".", location.href).href;
const invitation = new URLSearchParams(location.hash.slice(1));

/** The code works once, so it is worthless to whoever finds it in the history. */
async function redeem(code: string): Promise<string> {
  const response = await call({ url, token: "" }, "/sign-in", { method: "POST", headers: { "tiller-code": code } });
  return (await response.json()).pass;
}

async function enterWithToken(token: string): Promise<void> {
  const response = await call({ url, token }, "/sign-in/token", { method: "POST" });
  await enter((await response.json()).pass);
}

async function enter(pass: string): Promise<void> {
  await call({ url, token: pass }, "/v1/server");
  keep("pass", pass);
  const app = new App(url, pass);
  app.onChange = () => render(<Shell app={app} />, document.body);
  addEventListener("keydown", (event) => pressShortcut(app, event));
  app.attempt(() => app.start(invitation.get("folder") ?? undefined));
}

/** A pass that a restart has ended is no fault to report. */
async function signIn(): Promise<void> {
  const [code, known] = [invitation.get("code"), recall("pass")];
  const pass = code ? await redeem(code).catch((error) => known ?? Promise.reject(error)) : known;
  if (!pass) return render(<SignIn enter={enterWithToken} />, document.body);
  await enter(pass).catch((error) => {
    if (!(error instanceof HttpError && error.status === 401)) throw error;
    render(<SignIn enter={enterWithToken} />, document.body);
  });
}

history.replaceState(null, "", location.pathname);
// A link that is pasted into an open tab changes only the fragment.
addEventListener("hashchange", () => location.reload());
// One tab that signs in or out does so for all.
onKept("pass", () => location.reload());
applyLook();
signIn().catch((error) => render(<SignIn enter={enterWithToken} problem={messageOf(error)} />, document.body));

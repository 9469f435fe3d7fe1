import { relayed } from "@tiller/runtime/presentation/relayed";
import { t } from "@tiller/runtime/presentation/words";
import { messageOf } from "@tiller/runtime/support/errors";
import type { VNode } from "preact";
import { useState } from "preact/hooks";

export function SignIn({ enter, problem: first }: { enter(token: string): Promise<void>; problem?: string }): VNode {
  const [token, setToken] = useState("");
  const [problem, setProblem] = useState(first);
  const submit = (event: Event): void => {
    event.preventDefault();
    enter(token.trim()).catch((error) => setProblem(messageOf(error)));
  };
  return (
    <main class="welcome sign-in">
      <img src="app/icon.svg" alt="" width="40" height="40" />
      <h1>{t({ en: "Sign in to Tiller", zh: "登录 Tiller" })}</h1>
      <p>
        {t({
          en: "Run “tiller web” in a terminal, or paste the token of “tiller serve”. It is in the file server-token in ~/.tiller.",
          zh: "在终端运行“tiller web”，或粘贴“tiller serve”的令牌。令牌在 ~/.tiller 下的 server-token 文件中。",
        })}
      </p>
      <form class="row" onSubmit={submit}>
        <input
          type="password"
          aria-label={t({ en: "Token", zh: "令牌" })}
          placeholder={t({ en: "Token", zh: "令牌" })}
          autocomplete="off"
          required
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
        <button type="submit" class="button primary">
          {t({ en: "Sign in", zh: "登录" })}
        </button>
      </form>
      <p role="alert" class="bad">
        {problem && relayed(problem)}
      </p>
    </main>
  );
}

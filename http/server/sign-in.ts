import type { Installation } from "@tiller/runtime/session/session";
import { writePrivate } from "@tiller/runtime/support/files";
import { contentHash, randomId } from "@tiller/runtime/support/ids";
import { withLock } from "@tiller/runtime/support/lock";
import { encode } from "@tiller/runtime/support/text";

// A browser is let in by a code that works once. A code is good while its owner-only file exists, and that file is a
// page that leads to the app. So a browser can be started with a path, and no secret shows in the process list.

const LIFETIME_MS = 10 * 60_000;

type Signer = Installation & { token: string };

async function pageOf({ home, token }: Signer, code: string): Promise<string> {
  return `${home}/sign-in/${await contentHash(encode(`${token} ${code}`))}.html`;
}

async function dropExpired({ host, home }: Installation): Promise<void> {
  for (const { name } of (await host.files.list(`${home}/sign-in`)) ?? []) {
    const path = `${home}/sign-in/${name}`;
    const info = await host.files.info(path);
    if (info && host.clock.now() - info.modifiedMs > LIFETIME_MS) await host.files.remove(path);
  }
}

/** `link` and `page` are two ways to spend one code. The app opens on `folder`. */
export async function invite(signer: Signer, url: string, folder: string): Promise<{ link: string; page: string }> {
  const { files } = signer.host;
  const code = randomId(24);
  const link = `${url}/#${new URLSearchParams({ code, folder })}`;
  const page = await pageOf(signer, code);
  await dropExpired(signer);

  const html = `<!doctype html><title>Tiller</title><meta http-equiv="refresh" content="0;url=${link.replaceAll("&", "&amp;")}">`;
  await writePrivate(files, page, html);
  return { link, page };
}

/** Whether the code was good. It is spent either way. */
export function redeem(signer: Signer, code: string): Promise<boolean> {
  const { host, home } = signer;
  return withLock(host, `${home}/sign-in.lock`, async () => {
    await dropExpired(signer);
    const page = await pageOf(signer, code);
    const isGood = (await host.files.info(page)) !== undefined;
    await host.files.remove(page);
    return isGood;
  });
}

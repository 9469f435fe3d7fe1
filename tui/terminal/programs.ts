import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import type { Host } from "@tiller/runtime/ports/host";
import { t } from "@tiller/runtime/presentation/words";
import type { Image } from "@tiller/runtime/protocol/messages";
import type { Installation } from "@tiller/runtime/session/session";
import { codeOf, TillerError } from "@tiller/runtime/support/errors";
import { writePrivate } from "@tiller/runtime/support/files";
import { RUN_FLAGS } from "@tiller/runtime/support/grants";
import { uniqueName } from "@tiller/runtime/support/ids";
import { decode } from "@tiller/runtime/support/text";

type CommandLine = [program: string, ...args: string[]];

/** The desktop's clipboard programs. Over SSH there are none, and the terminal does the copying. */
function clipboard(): { copy: CommandLine; image: CommandLine } | undefined {
  if (process.platform === "darwin") return { copy: ["pbcopy"], image: ["pngpaste", "-"] };
  if (process.env.WAYLAND_DISPLAY) return { copy: ["wl-copy"], image: ["wl-paste", "--type", "image/png"] };
  const xclip: CommandLine = ["xclip", "-selection", "clipboard"];
  return process.env.DISPLAY ? { copy: xclip, image: [...xclip, "-target", "image/png", "-out"] } : undefined;
}

/** Asked first, or Deno would prompt behind the screen. */
function requireRun({ grants }: Host, program: string): void {
  if (grants.run) return;
  const words = { en: "To start {0}, Deno needs {1}.", zh: "要启动 {0}，Deno 需要 {1}。" };
  throw new TillerError("forbidden", t(words, program, RUN_FLAGS));
}

/** For terminals that ignore OSC 52. A missing program is no failure, since most need none. */
export async function copyToDesktop(host: Host, text: string): Promise<void> {
  const [program, ...args] = clipboard()?.copy ?? [];
  if (!program || !host.grants.run) return;
  const child = spawn(program, args, { stdio: ["pipe", "ignore", "ignore"] });
  try {
    await once(child, "spawn");
    await once(child.stdin.end(text), "finish");
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && codeOf(error) !== "EPIPE") throw error;
  }
}

export async function clipboardImage(host: Host): Promise<Image> {
  const [program, ...args] = clipboard()?.image ?? [];
  if (!program) throw new TillerError("usage", t("There is no desktop clipboard here. Attach the image with @path."));
  requireRun(host, program);
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "ignore"], timeout: 5000 });
  const [bytes] = await Promise.all([buffer(child.stdout), once(child, "close")]).catch((cause: unknown) => {
    throw new TillerError("usage", t("Pasting an image needs {0}. Install it, or use @path.", program), { cause });
  });
  if (bytes.toString("latin1", 1, 4) !== "PNG") throw new TillerError("usage", t("The clipboard holds no image."));
  return { mediaType: "image/png", data: bytes.toString("base64") };
}

/** The draft lives in Tiller's own folder for the while, where sandboxed commands cannot change it. */
export async function editExternally({ host, home }: Installation, text: string): Promise<string> {
  const editor = process.env.VISUAL || process.env.EDITOR || (process.platform === "win32" ? "notepad" : "vi");
  requireRun(host, editor);
  const folder = `${home}/draft-${uniqueName(6)}`;
  const path = `${folder}/prompt.md`;
  try {
    await writePrivate(host.files, path, text);
    const child =
      process.platform === "win32"
        ? spawn(`${editor} "${path}"`, { shell: true, stdio: "inherit" })
        : spawn("/bin/sh", ["-c", `${editor} "$1"`, "sh", path], { stdio: "inherit" });
    const [code] = await once(child, "exit");
    const edited = code === 0 && (await host.files.read(path));
    if (!edited) throw new TillerError("failed", t("{0} failed, so the draft is unchanged. Check $EDITOR.", editor));
    return decode(edited).replaceAll("\r\n", "\n").replace(/\n$/, "");
  } finally {
    await host.files.remove(folder, { recursive: true });
  }
}

export async function saveExport({ host, home }: Installation, name: string, text: string): Promise<string> {
  const path = `${home}/exports/${name.replace(/[^\w.-]/g, "_")}`;
  await writePrivate(host.files, path, text);
  return path;
}

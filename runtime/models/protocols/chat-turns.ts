import type { Image } from "../../protocol/messages.ts";
import { type Encoded, type Fitted, members, type Piece } from "../wire/body.ts";

const BETWEEN = {
  user: members([{ role: "assistant", content: "(pausing)" }]),
  assistant: members([{ role: "user", content: "Go on." }]),
};

/**
 * Mistral's and Gemma's chat templates want the user and the model to speak in turn, not counting calls and their
 * results. Adjacent user messages are joined; elsewhere a few words stand in for the missing turn.
 */
export function inTurns(history: readonly Encoded[], encode: (message: Fitted) => Piece): Piece[] {
  const pieces: Piece[] = [];
  let lastSpeaker: keyof typeof BETWEEN = "assistant";
  let texts: string[] = [];
  let images: Image[] = [];
  function speak(role: keyof typeof BETWEEN, piece: Piece): void {
    if (role === lastSpeaker) pieces.push(BETWEEN[role]);
    pieces.push(piece);
    lastSpeaker = role;
  }
  history.forEach(({ fitted, piece }, index) => {
    if (fitted.role === "assistant") {
      if (fitted.calls.length > 0) pieces.push(piece);
      else speak("assistant", piece);
      return;
    }
    if (fitted.role === "tool") pieces.push(piece);
    if (fitted.role === "user") texts.push(fitted.text);
    else if (fitted.images?.length) texts.push(`The image from ${fitted.callId}:`);
    images.push(...(fitted.images ?? []));
    const next = history[index + 1]?.fitted.role ?? "assistant";
    if (next !== "assistant" || texts.length === 0) return;
    speak("user", encode({ role: "user", text: texts.join("\n\n"), images }));
    [texts, images] = [[], []];
  });
  return pieces;
}

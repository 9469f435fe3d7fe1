/** JSON with no lone surrogates, which many providers reject. */
export function wellFormedJson(value: unknown): string {
  const json = JSON.stringify(value);
  // JSON.stringify escapes a surrogate only when it stands alone.
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\\\|\\ud[89a-f]../g, (escaped) => (escaped.length === 2 ? escaped : "\ufffd"));
}

/** A token count or a price, if the provider sent a sound one. */
export function amount(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 && Number.isFinite(value) ? value : undefined;
}

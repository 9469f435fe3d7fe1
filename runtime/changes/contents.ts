import type { Checkpoints } from "../ports/checkpoints.ts";
import type { Edit, Version } from "../protocol/changes.ts";
import { isBinary } from "../support/diff.ts";
import { type Hunk, hunksOf, withoutHunks } from "../support/hunks.ts";
import { type Tracked, undoneHunks } from "./history.ts";
import { merge } from "./merge.ts";
import type { Store } from "./store.ts";
import { contentIds, hasContent } from "./versions.ts";

type Sides = Pick<Edit, "before" | "after">;

/** The content that one review or reversal works with: what the store had, and what was read or merged since. */
export class Contents {
  readonly #blobs: Checkpoints;
  readonly #bytes: Map<string, Uint8Array>;
  readonly #unstored = new Set<string>();

  private constructor(blobs: Checkpoints, bytes: Map<string, Uint8Array>) {
    this.#blobs = blobs;
    this.#bytes = bytes;
  }

  static async load(store: Store, edits: readonly Sides[]): Promise<Contents> {
    const blobs = await store.blobs();
    return new Contents(blobs, await blobs.get(contentIds(edits)));
  }

  of(version: Version | undefined): Uint8Array | undefined {
    return hasContent(version) ? this.#bytes.get(version.id) : undefined;
  }

  /** Whether it had content that the store has let go. */
  lacks(version: Version | undefined): boolean {
    return hasContent(version) && !this.#bytes.has(version.id);
  }

  add(bytes: Uint8Array): string {
    const id = this.#blobs.idOf(bytes);
    if (!this.#bytes.has(id)) this.#unstored.add(id);
    this.#bytes.set(id, bytes);
    return id;
  }

  /** Stores whatever of these edits is not stored yet. */
  async save(store: Store, edits: readonly Sides[]): Promise<void> {
    const wanted = new Set(contentIds(edits));
    const fresh = [...this.#bytes].filter(([id]) => wanted.has(id) && this.#unstored.has(id));
    await store.put(
      fresh.map(([id, bytes]) => ({ id, bytes })),
      store.pacer(true),
    );
  }

  /** None unless both sides are text or absent. */
  hunks({ before, after }: Sides): Hunk[] {
    const [old, now] = [before, after].map((side) => (hasContent(side) ? this.of(side) : new Uint8Array()));
    const comparable = old && now && before?.kind !== "skipped" && after?.kind !== "skipped";
    return comparable && !isBinary(old) && !isBinary(now) ? hunksOf(old, now) : [];
  }

  /** What the change leaves behind, given the hunks that are undone and these further ones. */
  standing(tracked: Tracked, further: readonly number[] = []): Version | undefined {
    const { before, after } = tracked.change;
    const numbers = [...undoneHunks(tracked), ...further];
    const [old, now] = [this.of(before), this.of(after)];
    return after && old && now && numbers.length > 0
      ? { ...after, id: this.add(withoutHunks(old, now, numbers)) }
      : after;
  }

  /** Carries a change to a file's content and mode into another version of it. Undefined if they overlap. */
  carry({ before, after }: Sides, into: Version | undefined): Version | undefined {
    if (before?.kind !== "file" || after?.kind !== "file" || into?.kind !== "file") return undefined;
    const mode = before.mode === after.mode ? into.mode : after.mode;
    if (before.id === after.id || into.id === after.id) return { ...into, mode };
    if (into.id === before.id) return { ...after, mode };
    const [base, wanted, current] = [this.of(before), this.of(after), this.of(into)];
    const merged = base && wanted && current && merge(base, wanted, current);
    return merged && { kind: "file", id: this.add(merged), mode };
  }
}

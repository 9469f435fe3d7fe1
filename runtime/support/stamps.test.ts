import { expect, test } from "vitest";
import { changeTime, settledStamp, stampOf, UNSETTLED } from "./stamps.ts";

const file = (changedMs, modifiedMs) => ({ kind: "file", size: 5, mode: 0o644, inode: 7, changedMs, modifiedMs });

test("a file has one stamp, whether or not its change time comes with a fraction", () => {
  expect(stampOf(file(9000, 9382))).toBe(stampOf(file(9382.86, 9382.86)));
});

test("two writes within a second differ, even when change times are whole seconds", () => {
  expect(stampOf(file(9000, 9100))).not.toBe(stampOf(file(9000, 9600)));
});

test("setting a write's time back does not hide it", () => {
  expect(changeTime(file(9000, 1234))).toBe(9000);
  expect(settledStamp(file(9000, 9100), 9900)).toBe(UNSETTLED);
});

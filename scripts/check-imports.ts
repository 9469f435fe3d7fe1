import { readdirSync, readFileSync } from "node:fs";
import { ARROWS, checkSource } from "./import-rules.ts";

/** In runtime/ only tests are passed over: their helpers live in testing/. */
const NOT_PRODUCT_SOURCE =
  /\/node_modules\/|^(?!runtime\/).*\/(fixtures|contract|test-support|bench)\/|\.(test|d)\.ts$/;

const problems: string[] = [];
for (const workspace of Object.keys(ARROWS)) {
  const { dependencies = {} } = JSON.parse(readFileSync(`${workspace}/package.json`, "utf8")) as {
    dependencies?: object;
  };
  for (const name of readdirSync(workspace, { recursive: true, encoding: "utf8" })) {
    const path = `${workspace}/${name.replaceAll("\\", "/")}`;
    if (!/\.tsx?$/.test(path) || NOT_PRODUCT_SOURCE.test(path)) continue;
    problems.push(...(await checkSource(path, readFileSync(path, "utf8"), Object.keys(dependencies))));
  }
}
console.log(problems.join("\n") || "Imports follow the arrows, and runtime/ uses no host API.");
process.exitCode = problems.length > 0 ? 1 : 0;

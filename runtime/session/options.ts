import type { RunOptions } from "../protocol/options.ts";

function union(first: string[] | undefined, second: string[] | undefined): string[] | undefined {
  return first || second ? [...new Set([...(first ?? []), ...(second ?? [])])] : undefined;
}

export function withoutUndefined(options: RunOptions): RunOptions {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

export function mergeOptions(earlier: RunOptions, later: RunOptions): RunOptions {
  const switchesProvider = later.provider !== undefined && later.provider !== earlier.provider;
  return withoutUndefined({
    ...earlier,
    ...(switchesProvider && { model: undefined, baseUrl: undefined, apiKeyEnv: undefined }),
    ...withoutUndefined(later),
    allow: union(earlier.allow, later.allow),
    deny: union(earlier.deny, later.deny),
    addDirs: union(earlier.addDirs, later.addDirs),
  });
}

/** What a resumed session keeps. Whatever loosens its permissions must be given again. */
export function lastingOptions(options: RunOptions): RunOptions {
  const { provider, model, baseUrl, apiKeyEnv, effort, mode, deny, addDirs, tools, offline } = options;
  return withoutUndefined({ provider, model, baseUrl, apiKeyEnv, effort, mode, deny, addDirs, tools, offline });
}

/** What only the process that was given them knows. */
export function passingOptions(options: RunOptions): RunOptions {
  const lasting = lastingOptions(options);
  return Object.fromEntries(Object.entries(options).filter(([name]) => !(name in lasting)));
}

import * as z from "zod";

const PORT_OR_SOCKET = "must be a port from 1 to 65535, or the absolute path of a Unix socket";

export const hostTarget = z
  .union([z.int(), z.string()], PORT_OR_SOCKET)
  .refine(
    (target) => /^~?\/./.test(`${target}`) || (/^[1-9]\d*$/.test(`${target}`) && Number(target) < 65536),
    PORT_OR_SOCKET,
  );

export const sandboxSettings = {
  sandbox: z
    .strictObject({
      enabled: z.boolean().default(true).describe("`false` runs commands unconfined"),
      backend: z
        .enum(["auto", "bubblewrap", "landlock", "landlock-only", "seatbelt", "docker"])
        .default("auto")
        .describe("Which [sandbox](protection.md) to use"),
      network: z
        .enum(["prompt", "always", "never"])
        .default("prompt")
        .describe("For a call that asks for the network; `prompt` goes by the tier"),
      env: z.array(z.string()).default([]).describe("Secret-named variables that commands may see"),
      host: z.array(hostTarget).default([]).describe("Loopback ports and Unix sockets of the host that commands reach"),
      writable: z.array(z.string().min(1)).default([]).describe("Further folders that commands may write"),
      docker: z
        .strictObject({
          image: z
            .string()
            .regex(/^\w/, "must be an image name")
            .default("node:22-bookworm")
            .describe("For the `docker` backend"),
          workspace_at: z
            .string()
            .startsWith("/")
            .optional()
            .describe("A second path to the workspace inside the container, such as `/testbed`"),
          memory: z.string().default("4g").describe("The container's memory"),
          cpus: z.number().positive().default(2).describe("Its processors"),
          processes: z.int().positive().default(1024).describe("The most processes in it"),
        })
        .prefault({}),
    })
    .prefault({}),
};

// The parts of the Language Server Protocol 3.17 that Tiller uses. Positions count UTF-16 units, as strings do.

export interface Position {
  line: number;
  character: number;
}

interface Range {
  start: Position;
  end: Position;
}

export interface Diagnostic {
  range: Range;
  /** 1 is an error, and so is none. */
  severity?: number;
  code?: string | number;
  message: string;
}

export type Location = { uri: string; range: Range } | { targetUri: string; targetSelectionRange: Range };

type Markup = string | { value: string };
export interface Hover {
  contents: Markup | Markup[];
}

export interface TextEdit {
  range: Range;
  newText: string;
}

export interface WorkspaceEdit {
  changes?: Record<string, TextEdit[]>;
  documentChanges?: ({ textDocument: { uri: string }; edits: TextEdit[] } | { kind: string })[];
}

export interface Capabilities {
  diagnosticProvider?: unknown;
  executeCommandProvider?: { commands: string[] };
}

export const CLIENT_CAPABILITIES = {
  general: { positionEncodings: ["utf-16"] },
  window: { workDoneProgress: true },
  experimental: { serverStatusNotification: true },
  workspace: {
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true },
    didChangeWatchedFiles: { dynamicRegistration: true },
  },
  textDocument: {
    publishDiagnostics: { versionSupport: true },
    diagnostic: { dynamicRegistration: true },
    hover: { contentFormat: ["markdown", "plaintext"] },
  },
};

export const FILE_EVENT = { created: 1, changed: 2, deleted: 3 };

export function uriOf(path: string): string {
  return `file://${path
    .replace(/^(?!\/)/, "/")
    .split("/")
    .map(encodeURIComponent)
    .join("/")}`;
}

/** Undefined for what is not a file, such as a class inside an archive. */
export function pathOf(uri: string): string | undefined {
  return uri.startsWith("file:") ? decodeURIComponent(new URL(uri).pathname).replace(/^\/(?=\w:)/, "") : undefined;
}

/** Each line keeps its ending. */
export function linesOf(text: string): string[] {
  return text.split(/(?<=\n|\r(?!\n))/);
}

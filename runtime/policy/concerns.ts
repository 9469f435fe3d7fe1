import { TIERS, type Tier } from "../protocol/choices.ts";
import { quote } from "../support/text.ts";
import type { CompiledRule, Scope } from "./scope.ts";

/** The columns of the tier table, then what needs a person and what is refused in every tier. */
export type Column = "edit" | "command" | "reach" | "person" | "refused";

/** One thing about a call that no allow rule covers. A call with none runs. */
export interface Concern {
  column: Column;
  reason: string;
  /** The allow rule that would lift it. */
  rule?: string | undefined;
  /** What would lift it when neither a rule nor a tier can. */
  remedy?: string;
}

const OUTCOMES = ["run", "review", "ask", "deny"] as const;
type Outcome = (typeof OUTCOMES)[number];

const TABLE: Record<Tier, Record<Column, Outcome>> = {
  default: { edit: "ask", command: "ask", reach: "ask", person: "ask", refused: "deny" },
  "accept-edits": { edit: "run", command: "ask", reach: "ask", person: "ask", refused: "deny" },
  auto: { edit: "run", command: "run", reach: "review", person: "ask", refused: "deny" },
  yolo: { edit: "run", command: "run", reach: "run", person: "ask", refused: "deny" },
};

export interface Verdict {
  outcome: Outcome;
  reasons: string[];
  /** Whether it needs a person in every tier. */
  guarded: boolean;
  /** What "always" remembers: rules that lift every concern, or none. */
  rules: string[];
  /** The flags that would let the call run unasked. */
  remedy: string;
}

const unique = (texts: (string | undefined)[]): string[] => [...new Set(texts.filter((text) => text !== undefined))];

function remedyFor(open: Concern[]): string {
  const runsIn = (tier: Tier | undefined, { column }: Concern): boolean => !!tier && TABLE[tier][column] === "run";
  const unnamed = open.filter(({ rule, remedy, column }) => !remedy && (!rule || column === "edit"));
  const tier = unnamed.length > 0 ? TIERS.find((tier) => unnamed.every((concern) => runsIn(tier, concern))) : undefined;
  const rest = open.filter((concern) => concern.remedy || !runsIn(tier, concern));
  return unique([
    tier && `--permission-mode ${tier}`,
    ...rest.map(({ rule, remedy }) => remedy ?? (rule && `--allow ${quote(rule)}`)),
  ]).join(" ");
}

/** The strictest concern decides. */
export function decide(concerns: Concern[], tier: Tier): Verdict {
  const outcomeOf = ({ column }: Concern): Outcome => TABLE[tier][column];
  const outcome = OUTCOMES.findLast((outcome) => concerns.some((concern) => outcomeOf(concern) === outcome)) ?? "run";
  const open = concerns.filter((concern) =>
    outcome === "deny" ? outcomeOf(concern) === "deny" : outcomeOf(concern) !== "run",
  );
  return {
    outcome,
    reasons: unique(open.map(({ reason }) => reason)),
    guarded: open.some(({ column }) => column === "person"),
    rules: open.every(({ rule }) => rule) ? unique(open.map(({ rule }) => rule)) : [],
    remedy: remedyFor(open),
  };
}

export function refused(reason: string): Concern {
  return { column: "refused", reason };
}

export const NETWORK_CLOSED = refused('The network is closed to commands (sandbox.network = "never").');

export function deniedBy(rule: { text: string }): Concern {
  return refused(`The user's deny rule ${rule.text} forbids this.`);
}

export function askedBy(rule: { text: string }, certain = true): Concern {
  return {
    column: "person",
    reason: certain
      ? `The rule ${rule.text} asks about this.`
      : `It cannot be told whether the rule ${rule.text} applies.`,
    remedy: `(no flag outranks the rule ${rule.text}; remove it, or run with someone to ask)`,
  };
}

/** A concern for each deny and ask rule that applies. */
export function restrictionsWhere({ deny, ask }: Scope, applies: (rule: CompiledRule) => boolean): Concern[] {
  return [...deny.filter(applies).map(deniedBy), ...ask.filter(applies).map((rule) => askedBy(rule))];
}

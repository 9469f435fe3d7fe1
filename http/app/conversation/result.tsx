import { netPaths } from "@tiller/runtime/changes/net";
import { caveatsOf } from "@tiller/runtime/presentation/caveats";
import { type Ending, endingsOf, totalsOf } from "@tiller/runtime/presentation/endings";
import { STATE_NAMES } from "@tiller/runtime/presentation/format";
import { relayed } from "@tiller/runtime/presentation/relayed";
import { type Phrase, t } from "@tiller/runtime/presentation/words";
import type { Result } from "@tiller/runtime/protocol/events";
import { harmless, oneLine } from "@tiller/runtime/support/text";
import type { VNode } from "preact";
import { Icon } from "../icons.tsx";
import { MARKS, type Mark, STATE_MARKS } from "../marks.ts";

const MOST_LISTED = 6;

const ENDINGS: Record<Ending, [Mark, Phrase]> = {
  passed: [MARKS.good, { en: "passed", zh: "通过" }],
  failed: [MARKS.bad, "Failed"],
  stale: [MARKS.doubt, { en: "stale", zh: "已过期" }],
  unfinished: [MARKS.idle, "no exit"],
};

type Fact = [text: string, ending?: Ending];

function listed(label: Phrase, facts: Fact[]): VNode[] {
  if (facts.length === 0) return [];
  return [
    <dt>{t(label)}</dt>,
    <dd>
      {facts.slice(0, MOST_LISTED).map(([text, ending]) => (
        <div class="row">
          {ending && <Icon {...ENDINGS[ending][0]} label={t(ENDINGS[ending][1])} />}
          <span>{harmless(oneLine(text, 200))}</span>
        </div>
      ))}
      {facts.length > MOST_LISTED && <small>{t("and {0} more", facts.length - MOST_LISTED)}</small>}
    </dd>,
  ];
}

/** How a turn ended, and the evidence for it. */
export function ResultView({ result, onReview }: { result: Result; onReview(): void }): VNode {
  const { status, reason, changes, denied } = result;
  const { lastRuns, lastChecks } = endingsOf(result);
  const evidence = [
    ...listed(
      "Changed",
      netPaths(changes).map((path) => [path]),
    ),
    ...listed("Ran", [...lastRuns].reverse()),
    ...listed("Checked", [...lastChecks].reverse()),
    ...listed(
      "Denied",
      denied.map(({ tool, title }) => [`${tool} ${title}`]),
    ),
  ];
  const caveats = caveatsOf(result);
  const why = status !== "interrupted" && reason;
  return (
    <div class={evidence.length + caveats.length > 0 || why ? "result card" : "result"}>
      <div class="row">
        <Icon {...STATE_MARKS[status]} />
        <strong>{t(STATE_NAMES[status])}</strong>
        <small class="grow">{totalsOf(result)}</small>
        {changes.length > 0 && (
          <button type="button" class="button" onClick={onReview}>
            {t({ en: "Review changes", zh: "审阅改动" })}
          </button>
        )}
      </div>
      {why && <p class="verbatim">{relayed(why)}</p>}
      {evidence.length > 0 && <dl>{evidence}</dl>}
      {caveats.map((caveat) => (
        <p class="warn">{caveat}</p>
      ))}
    </div>
  );
}

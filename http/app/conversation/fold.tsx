import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../icons.tsx";

interface FoldProps {
  summary: ComponentChildren;
  /** Controls that stand next to the summary. */
  beside?: ComponentChildren;
  /** How it stands until the user touches it. */
  open?: boolean;
  /** Drawn only while it is folded. */
  folded?: ComponentChildren;
  /** Not drawn while it is folded. */
  children: ComponentChildren;
}

export function Fold({ summary, beside, open = false, folded, children }: FoldProps): VNode {
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? open;
  return (
    <div class="fold">
      <div class="row">
        <button type="button" aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
          {summary}
          <Icon name="chevron" />
        </button>
        {beside}
      </div>
      {isOpen ? <div class="stack">{children}</div> : folded}
    </div>
  );
}

import { upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import type { SearchAttributePair } from '@temporalio/common';
import { ATTRIBUTES, attributesOf, keyword } from '../core/workflows.ts';
import type { Label } from '../core/workflows.ts';

const shown = (name: string): string | undefined => workflowInfo().typedSearchAttributes.get(keyword(name));

/** A workflow that was started without the attributes may be in a namespace that lacks them, so it sets none. */
export function showStatus(label: Label | undefined): void {
  const before = label && shown(ATTRIBUTES.status);
  if (before && before !== label.status)
    upsertSearchAttributes([{ key: keyword(ATTRIBUTES.status), value: label.status }]);
}

export function childLabels(label: Label | undefined): {
  staticSummary?: string;
  typedSearchAttributes?: SearchAttributePair[];
} {
  const tenant = label && shown(ATTRIBUTES.tenant);
  return { staticSummary: label?.summary, typedSearchAttributes: tenant ? attributesOf(tenant, label) : undefined };
}

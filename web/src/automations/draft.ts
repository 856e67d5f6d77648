import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { isMap, isSeq, parseDocument } from 'yaml';
import type { Document, YAMLMap } from 'yaml';
import { EXACT_NUMBERS } from '../../../core/documents/yaml-numbers.ts';
import type { Plan, Problem } from '../../../sdk/typescript/index.ts';
import { problemOf, tollgate } from '../api/client.ts';
import { useSettled } from '../ui/settled.ts';

const TYPING_PAUSE_MS = 300;

export interface Draft {
  text: string;
  /** The version that it began from. */
  from?: number;
}

/** Unsaved work, by automation. It outlasts a visit to another page. */
const drafts = new Map<string, Draft>();
addEventListener('beforeunload', (event) => drafts.size > 0 && event.preventDefault());

export function useDraft(name: string): [Draft | undefined, (draft?: Draft) => void] {
  const [draft, setDraft] = useState(drafts.get(name));
  const keep = (next?: Draft): void => {
    if (next) drafts.set(name, next);
    else drafts.delete(name);
    setDraft(next);
  };
  return [draft, keep];
}

async function check(text: string): Promise<{ text: string; plan?: Plan; problems: Problem[] }> {
  try {
    return { text, plan: await tollgate.automations.plan(text), problems: [] };
  } catch (error) {
    const problems = problemOf(error)?.problems;
    if (!problems) throw error;
    return { text, problems };
  }
}

/** What the server makes of the text, asked once typing pauses. */
export function useCheck(text: string) {
  const settled = useSettled(text, TYPING_PAUSE_MS);
  return useQuery({
    queryKey: ['plan', settled],
    queryFn: () => check(settled),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

function stepsIn(document: Document): YAMLMap[] {
  const lists = [document.get('steps'), document.get('on_failure')];
  return lists.flatMap((list) => (isSeq(list) ? list.items.filter((item) => isMap(item)) : []));
}

export const skippedSteps = (text: string): unknown[] =>
  stepsIn(parseDocument(text)).flatMap((step) => (step.get('skip_approval') === true ? [step.get('id')] : []));

/** The same text, comments and all, with one step's `skip_approval` set or removed. */
export function withSkip(text: string, id: string, isSkipped: boolean): string {
  const document = parseDocument(text, EXACT_NUMBERS);
  if (document.errors.length > 0) return text;
  const step = stepsIn(document).find((one) => one.get('id') === id);
  if (isSkipped) step?.set('skip_approval', true);
  else step?.delete('skip_approval');
  return document.toString({ lineWidth: 0 });
}

import { useMutation } from '@tanstack/react-query';
import { Save } from 'lucide-react';
import { useMemo } from 'react';
import { useLocation } from 'wouter';
import { stringify } from 'yaml';
import type { AutomationVersion, PlannedStep } from '../../../core/automations/schema.ts';
import { EXACT_NUMBERS } from '../../../core/documents/yaml-numbers.ts';
import { problemOf, tollgate } from '../api/client.ts';
import { queries } from '../api/queries.ts';
import { RunTable } from '../runs/table.tsx';
import { useCan, useMe } from '../session/abilities.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Editor } from '../ui/editor.tsx';
import { Checkbox } from '../ui/field.tsx';
import { Page, Section } from '../ui/page.tsx';
import { Failure, Loaded, Notice } from '../ui/states.tsx';
import { Time } from '../ui/time.tsx';
import { toast } from '../ui/toast.tsx';
import { skippedSteps, useCheck, useDraft, withSkip } from './draft.ts';
import { PlanSteps, Problems } from './plan.tsx';
import { StartButton } from './start.tsx';
import { Triggers } from './triggers.tsx';

const STARTER = `name: my-automation
inputs:
  note: { type: string }
steps:
  - id: save
    tool: file.write # a write, so it waits for a decision
    args:
      path: note.txt
      text: \${{ input.note }}
`;

async function requireFreeName(name: string): Promise<void> {
  const taken = await tollgate.automations.get(name).catch((error: unknown) => {
    if (problemOf(error)?.status !== 404) throw error;
  });
  if (taken) throw new Error(`There is already an automation named ${name}. Choose another name, or edit that one.`);
}

/** The editor beside the plan. Without `saved`, it makes a new automation. */
export function Workbench({ saved }: { saved?: AutomationVersion }) {
  const [, navigate] = useLocation();
  const mayWrite = useCan('automation.write');
  const isAdmin = useMe().role === 'admin';
  const original = useMemo(
    () => (saved ? stringify(saved.definition, { lineWidth: 0, ...EXACT_NUMBERS }) : STARTER),
    [saved],
  );
  const [draft, setDraft] = useDraft(saved?.name ?? '');
  const text = draft?.text ?? original;
  const setText = (next: string): void =>
    setDraft(next === original ? undefined : { text: next, from: draft?.from ?? saved?.version });

  const check = useCheck(text);
  const { plan, problems } = check.data ?? {};
  const marks = useMemo(
    () => [...(problems ?? []), ...(plan?.warnings ?? []).map((one) => ({ ...one, severity: 'warning' as const }))],
    [plan, problems],
  );
  const skipped = useMemo(() => skippedSteps(text), [text]);

  const save = useMutation({
    async mutationFn() {
      const name = saved?.name ?? (await tollgate.automations.plan(text)).name;
      if (!saved) await requireFreeName(name);
      const made = await tollgate.automations.save(name, text);
      await queries.invalidateQueries({ queryKey: ['automation', name] });
      return made;
    },
    onSuccess({ name, version }) {
      toast(`Saved ${name} as version ${version}.`);
      setDraft(undefined);
      if (!saved) navigate(`/automations/${name}`, { replace: true });
    },
  });

  const override = ({ id, gate, tool, risk, quorum }: PlannedStep) => {
    const isSkipped = skipped.includes(id);
    if (!mayWrite || !(isSkipped || (gate === 'ask' && tool !== 'wait' && risk !== 'high' && quorum === 1)))
      return null;
    return (
      <Checkbox
        aria-label={`Skip approval for ${id}`}
        checked={isSkipped}
        disabled={!isAdmin && !isSkipped}
        onChange={({ target }) => setText(withSkip(text, id, target.checked))}
      >
        <small>
          Skip approval{' '}
          <span className="muted">{isAdmin ? '(each call still leaves a receipt)' : '(takes an admin)'}</span>
        </small>
      </Checkbox>
    );
  };

  return (
    <Page
      title={saved?.name ?? 'New automation'}
      back={{ href: '#/automations', label: 'Automations' }}
      badge={draft && <Badge tone="waiting">Unsaved</Badge>}
      lead={
        saved && (
          <>
            Version {saved.version}, saved by {saved.created_by} <Time at={saved.created_at} />
            {saved.reports_to && `. It reports to ${saved.reports_to}`}
          </>
        )
      }
      actions={
        <>
          {draft && (
            <Button variant="ghost" onClick={() => setDraft(undefined)}>
              Discard
            </Button>
          )}
          {saved && <StartButton name={saved.name} />}
          {mayWrite && (
            <Button
              variant="primary"
              icon={Save}
              busy={save.isPending}
              disabled={(saved && !draft) || (check.data?.text === text && !plan)}
              onClick={() => save.mutate()}
            >
              Save
            </Button>
          )}
        </>
      }
    >
      <Failure error={save.error} />
      {saved && draft && draft.from !== saved.version && !save.isPending && (
        <Notice tone="waiting" role="alert">
          {saved.created_by} has saved version {saved.version} since you began. Saving replaces their changes, and
          Discard shows them.
        </Notice>
      )}
      <div className="split">
        <Section title="Definition">
          <Editor
            label="Definition"
            language="yaml"
            value={text}
            onChange={mayWrite ? setText : undefined}
            problems={marks}
            maxHeight="68vh"
          />
          {mayWrite && <small className="muted">Tollgate keeps the definition, but not its comments or layout.</small>}
        </Section>
        <Section title="Plan">
          <Loaded query={check}>
            {(checked) => (
              <>
                <Problems tone="bad" of={checked.problems} />
                <Problems tone="waiting" of={plan?.warnings ?? []} />
                {plan ? (
                  <PlanSteps plan={plan} control={override} />
                ) : (
                  <p className="muted">Fix these, and each step shows here with its gate.</p>
                )}
              </>
            )}
          </Loaded>
        </Section>
      </div>
      {saved && <Triggers automation={saved.name} />}
      {saved && (
        <Section title="Runs">
          <RunTable automation={saved.name} limit={10} empty={<p className="muted">It has not run yet.</p>} />
        </Section>
      )}
    </Page>
  );
}

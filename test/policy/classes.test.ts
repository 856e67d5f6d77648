import { judge } from '../../core/policy/judge.ts';
import { presetClass } from '../../core/policy/presets.ts';

const bare = (name: string, hints?: object) => ({ name, hints });
const preset = (server: any, tool: string, hints?: object) => ({
  name: `${server}.${tool}`,
  declared: presetClass(server, tool),
  hints,
});
const httpGet = { name: 'http.get', declared: { effect: 'read', by: 'Tollgate' } };
const verdict = (call: any, tools = [], auto_approve = []) =>
  judge({ tools, approval_policy: { auto_approve } }, { args: {}, ...call });

it.each([
  [bare('crm.get_contact'), 'ask', 'normal', 'an unknown tool is gated'],
  [bare('crm.search', { readOnlyHint: true }), 'ask', 'normal', 'an unknown tool is gated'],
  [bare('crm.tidy', { destructiveHint: true }), 'ask', 'normal', 'its server says'],
  [bare('mail.send'), 'ask', 'normal', 'the verb "send"'],
  [bare('crm.contact_delete'), 'ask', 'normal', 'the verb "delete"'],
  [bare('crm.createContact', { readOnlyHint: true }), 'ask', 'normal', 'the verb "create"'],
  [httpGet, 'pass', 'normal', 'Tollgate lists it as a read'],
  [preset('github', 'list_issues'), 'pass', 'normal', 'the github preset'],
  [preset('github', 'list_issues', { readOnlyHint: false }), 'ask', 'normal', 'its server says'],
  [preset('github', 'list_issues_and_close'), 'ask', 'normal', 'an unknown tool is gated'],
  [preset('github', ''), 'ask', 'normal', 'an unknown tool is gated'],
  [preset('stripe', 'create_refund'), 'ask', 'high', 'the stripe preset'],
  [preset('everything', 'get-env'), 'ask', 'normal', 'an unknown tool is gated'],
])('classes %j as %s at %s risk', (tool, gate, risk, reason) => {
  expect(verdict({ tool })).toMatchObject({ gate, terms: { risk }, reason: expect.stringContaining(reason) });
});

const tool = bare('crm.search');
const read = { match: 'crm.*', effect: 'read' };
const write = { match: 'crm.search', effect: 'write' };

it.each([
  ['takes the first match', [read, write], 'pass'],
  ['takes the first match, also when it is the stricter', [write, read], 'ask'],
  ['lets a later deny win', [read, { match: '*', deny: true }], 'deny'],
  ['does not read a dot as a wildcard', [{ ...read, match: 'c.m.search' }], 'ask'],
  ['passes over a rule whose condition is false', [{ ...write, when: 'args.n > 5' }, read], 'pass'],
  ['gates when a write rule is in doubt', [{ ...write, when: 'args.absent > 5' }, read], 'ask'],
  ['gates when a read rule is in doubt', [{ ...read, when: 'args.absent > 5' }], 'ask'],
  ['denies when a deny is in doubt', [read, { match: '*', deny: true, when: 'args.n' }], 'deny'],
  ['gates a read that has an approval', [{ ...read, approval: {} }], 'ask'],
])('%s', (_, tools, gate) => {
  expect(verdict({ tool, args: { n: 1 } }, tools).gate).toBe(gate);
});

it('lets no key in the arguments hide the others from a condition', () => {
  const tools = [{ match: '*', deny: true, when: 'args.?order.?amount.orValue(0) > 100' }, read];
  expect(verdict({ tool, args: { order: { amount: 500, constructor: 'x' } } }, tools).gate).toBe('deny');
  expect(verdict({ tool, args: { order: { amount: 5, constructor: 'x' } } }, tools).gate).toBe('pass');
});

it('gates a GET whose whole URL is supplied, unless `tools` calls it a read', () => {
  const call = { tool: httpGet, url_is_supplied: true };
  expect(verdict(call)).toMatchObject({ gate: 'ask', effect: 'read' });
  expect(verdict(call, [{ match: 'http.*', idempotent: true }]).gate).toBe('ask');
  expect(verdict(call, [{ match: 'http.get', effect: 'read' }]).gate).toBe('pass');
});

it.each([
  [{ tool: 'crm.*' }, 'release'],
  [{ tool: 'billing.*' }, 'ask'],
  [{ automation: 'sync', step: 'find' }, 'release'],
  [{ automation: 'sync', step: 'other' }, 'ask'],
  [{ automation: 'sync', max_cost: 2 }, 'release'],
  [{ automation: 'sync', max_cost: 1 }, 'ask'],
  [{ tool: '*', when: 'args.absent < 5' }, 'ask'],
])('answers the auto_approve rule %j with %s', (rule, gate) => {
  const call = { tool, automation: 'sync', step_id: 'find', cost: 1 };
  expect(verdict(call, [{ ...write, risk: 'low' }], [{ risk: 'low', ...rule }]).gate).toBe(gate);
});

import { plain, plainLines } from '../../../core/visible.ts';

/** Words from a person, a model or a tool. Hidden characters show, and its direction cannot spill into what follows. */
export const Text = ({ children }: { children: string }) => <bdi>{plain(children)}</bdi>;

/** The same, keeping its line breaks. */
export const Prose = ({ children }: { children: string }) => <div className="prose">{plainLines(children)}</div>;

/** `mark_done` → `Mark done`. */
export const sentence = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1).replaceAll('_', ' ');

export const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;

/** In the currency of the models' prices, which Tollgate is not told. */
export const formatCost = (cost: number): string =>
  cost.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 4 });

export const formatSpend = ({ tokens, cost }: { tokens: number; cost: number }): string =>
  `${count(tokens, 'token')}${cost > 0 ? `, cost ${formatCost(cost)}` : ''}`;

/** Names of tools, scopes and the like. */
export const Chips = ({ of, none = 'None' }: { of: string[]; none?: string }) =>
  of.length === 0 ? (
    <span className="muted">{none}</span>
  ) : (
    <span className="chips">
      {of.map((name, index) => (
        <code key={index}>{plain(name)}</code>
      ))}
    </span>
  );

const EXCERPT_CHARACTERS = 100;

/** The start of a text, on one line. */
export function excerpt(text: string): string {
  const line = text.trim().replace(/\s+/g, ' ');
  return line.length > EXCERPT_CHARACTERS ? `${line.slice(0, EXCERPT_CHARACTERS)}…` : line;
}

export const platformName = (platform: string): string => (platform === 'api' ? 'API' : sentence(platform));

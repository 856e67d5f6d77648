import type { Problem } from './problems.ts';

export const REFUSAL_STATUS = {
  malformed: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  already_settled: 409,
  precondition_failed: 412,
  too_large: 413,
  invalid: 422,
  too_many: 429,
  gone: 410,
} as const;

/** An expected "no", whose message is safe to show and says what to do next. */
export class Refusal extends Error {
  constructor(
    readonly type: keyof typeof REFUSAL_STATUS,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }

  toProblem(): { type: string; title: string; status: number; detail: string } {
    const title = this.type.replaceAll('_', ' ');
    return { type: this.type, title, status: REFUSAL_STATUS[this.type], detail: this.message, ...this.details };
  }
}

/** Something that Tollgate needs is out of reach for now. Unlike a refusal, it fails no step: the work is tried again. */
export class Unavailable extends Error {
  readonly retry_after_seconds = 1;

  toProblem(): ReturnType<Refusal['toProblem']> {
    return { type: 'unavailable', title: 'unavailable', status: 503, detail: this.message };
  }
}

export function describeProblem({ path, message, suggestion }: Problem): string {
  const place = path.map((key, i) => (typeof key === 'number' ? `[${key}]` : i ? `.${key}` : key)).join('');
  return [place && `${place}:`, message, suggestion].filter(Boolean).join(' ');
}

export function invalid(subject: string, problems: Problem[]): Refusal {
  const rest = problems.length > 3 ? ` (and ${problems.length - 3} more)` : '';
  const first = problems.slice(0, 3).map(describeProblem).join(' ');
  return new Refusal('invalid', `${subject} is not valid. ${first}${rest}`, { problems });
}

export const notFound = (kind: string, id: string): Refusal => new Refusal('not_found', `There is no ${kind} ${id}.`);

// Not `instanceof Error`: errors also come from other realms, such as a `vm` context.
export const messageOf = (error: unknown): string => (error as Partial<Error> | undefined)?.message ?? String(error);

export const codeOf = (error: unknown): unknown => (error as { code?: unknown } | undefined)?.code;

import type { Model } from './schema.ts';

export function baseUrlOf({ provider, base_url }: Model): string {
  if (provider !== 'anthropic') return base_url ?? 'https://api.openai.com/v1';
  return (base_url ?? 'https://api.anthropic.com').replace(/(\/v1)?\/*$/, '/v1');
}

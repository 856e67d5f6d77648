import { z } from 'zod';
import { Json } from '../json.ts';

export const Artifact = z
  .strictObject({
    type: z.string().min(1).max(200).describe('Its kind, which edges and nodes may require'),
    value: Json.optional().describe('Its content'),
    path: z.string().min(1).max(1000).optional().describe('A file, relative to the workspace'),
    digest: z.string().max(200).optional().describe('The file’s SHA-256, which is checked. Default: worked out'),
  })
  .meta({ id: 'Artifact' });
export type Artifact = z.infer<typeof Artifact>;

export const ROLES = ['api', 'worker', 'channels'] as const;
export type ServerRole = (typeof ROLES)[number];

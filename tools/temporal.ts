import type { Client } from '@temporalio/client';

/** The way to a team's own workflows and activities. Only a running server has one. */
export type TemporalPort = () => { client: Client; task_queue: string };

import type { Route } from './route.ts';
import { approvalRoutes } from './routes/approvals.ts';
import { auditRoutes } from './routes/audit.ts';
import { automationRoutes } from './routes/automations.ts';
import { conversationRoutes } from './routes/conversations.ts';
import { draftRoutes } from './routes/drafts.ts';
import { gateRoutes } from './routes/gate.ts';
import { goalRoutes } from './routes/goals.ts';
import { grantRoutes } from './routes/grants.ts';
import { knowledgeRoutes } from './routes/knowledge.ts';
import { mcpLoginRoutes } from './routes/mcp-logins.ts';
import { memberRoutes } from './routes/members.ts';
import { memoryRoutes } from './routes/memory.ts';
import { orchestrationRoutes } from './routes/orchestrations.ts';
import { plannerRoutes } from './routes/planner.ts';
import { runRoutes } from './routes/runs.ts';
import { sealingRoutes } from './routes/sealing.ts';
import { sessionRoutes } from './routes/sessions.ts';
import { storageRoutes } from './routes/storage.ts';
import { triggerRoutes } from './routes/triggers.ts';
import { waitRoutes } from './routes/waits.ts';

/** Every route that takes a bearer token. */
export const ROUTES: Route[] = [
  ...automationRoutes,
  ...runRoutes,
  ...approvalRoutes,
  ...gateRoutes,
  ...grantRoutes,
  ...waitRoutes,
  ...triggerRoutes,
  ...orchestrationRoutes,
  ...memoryRoutes,
  ...knowledgeRoutes,
  ...conversationRoutes,
  ...draftRoutes,
  ...plannerRoutes,
  ...sessionRoutes,
  ...goalRoutes,
  ...auditRoutes,
  ...memberRoutes,
  ...mcpLoginRoutes,
  ...storageRoutes,
  ...sealingRoutes,
];

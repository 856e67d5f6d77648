// The entry point of the process that reads large definitions.
import { serveTasks } from '../processes/task-host.ts';
import { DEFINITION_TASKS } from './definition-tasks.ts';

serveTasks(DEFINITION_TASKS);

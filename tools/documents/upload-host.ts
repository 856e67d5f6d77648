// The entry point of the process that reads uploads.
import { serveTasks } from '../processes/task-host.ts';
import { readUpload } from './upload.ts';

serveTasks({ readUpload });

// Bundles the control panel into dist/web.
import { build } from 'vite';

await build({ root: 'web' });

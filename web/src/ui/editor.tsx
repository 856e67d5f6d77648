import { lazy, Suspense } from 'react';
import type { ComponentProps } from 'react';
import { Loading } from './states.tsx';

const CodeMirror = lazy(() => import('./code-mirror.tsx'));
const LazyDiff = lazy(() => import('./diff.tsx'));

/** A code editor, downloaded when it is first shown. */
export const Editor = (props: ComponentProps<typeof CodeMirror>) => (
  <div className="editor">
    <Suspense fallback={<Loading />}>
      <CodeMirror {...props} />
    </Suspense>
  </div>
);

export const Diff = (props: ComponentProps<typeof LazyDiff>) => (
  <Suspense fallback={<Loading />}>
    <LazyDiff {...props} />
  </Suspense>
);

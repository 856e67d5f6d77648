// Imports point from left to right.
const LAYERS = [
  ['cli'],
  ['workers'],
  ['api', 'activities'],
  ['channels'],
  ['services'],
  ['tools'],
  ['store'],
  ['core'],
];
const FOLDERS = [...LAYERS.flat(), 'workflows', 'sdk', 'web'];

const STRICT = `ban-ts-comment no-deprecated no-dynamic-delete no-empty-object-type no-explicit-any no-misused-promises
  no-non-null-assertion no-unnecessary-boolean-literal-compare no-unnecessary-condition no-unnecessary-type-arguments
  no-unnecessary-template-expression no-unnecessary-type-assertion no-unsafe-argument no-unsafe-assignment
  no-unsafe-call no-unsafe-function-type no-unsafe-member-access no-unsafe-return only-throw-error require-await
  prefer-promise-reject-errors restrict-plus-operands use-unknown-in-catch-callback-variable`;
// These guess wrongly where there are no annotations.
const NEED_TYPES = `await-thenable no-base-to-string no-misused-spread require-array-sort-compare unbound-method
  no-unsafe-unary-minus restrict-template-expressions`;
const each = (names, level) => Object.fromEntries(names.split(/\s+/).map((name) => [`typescript/${name}`, level]));

const folders = (names, message, allowTypeImports = false) => ({
  regex: `^(\\.\\./)+(${names.join('|')})/`,
  message,
  allowTypeImports,
});
const allBut = (...names) => FOLDERS.filter((folder) => !names.includes(folder));
const restrict = (folder, ...patterns) => ({
  files: [`${folder}/**`],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

const layerRules = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => {
    const allowed = [folder, ...LAYERS.slice(depth + 1).flat(), ...(folder === 'cli' ? ['sdk'] : [])];
    const patterns = [folders(allBut(...allowed), `${folder} may import only ${allowed.join(', ')}.`)];
    if (folder === 'core')
      patterns.push({ group: ['node:*', 'node:*/*', '!node:crypto', '!node:vm'], message: 'core does no I/O.' });
    return restrict(folder, ...patterns);
  }),
);

export default {
  plugins: ['typescript', 'oxc', 'import'],
  options: { typeAware: true },
  categories: { correctness: 'error' },
  rules: {
    'no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    'no-empty': 'error',
    'no-fallthrough': 'error',
    'no-var': 'error',
    'prefer-const': 'error',
    'preserve-caught-error': 'error',
    'import/no-cycle': 'error',
    'typescript/no-meaningless-void-operator': 'off',
  },
  overrides: [
    {
      files: FOLDERS.map((folder) => `${folder}/**`),
      rules: { ...each(STRICT, 'error'), 'typescript/return-await': ['error', 'error-handling-correctness-only'] },
    },
    { files: ['{test,bench,scripts,examples}/**'], rules: each(NEED_TYPES, 'off') },
    {
      // A test that is focused or switched off would leave others unrun, with CI still green.
      files: ['test/**'],
      plugins: ['typescript', 'oxc', 'import', 'jest'],
      rules: { 'jest/no-focused-tests': 'error', 'jest/no-disabled-tests': 'error' },
    },
    ...layerRules,
    restrict(
      'workflows',
      folders(allBut('core', 'activities'), 'Workflow code runs in a sandbox.'),
      folders(['activities'], 'Only the types of activities may enter the sandbox.', true),
      {
        group: ['**', '!./**', '!../**', '!@temporalio/workflow', '!@temporalio/common'],
        message: 'Workflow code runs in a sandbox.',
      },
    ),
    restrict('sdk', folders(allBut('core'), 'The SDK loads no server code.'), {
      group: ['**/core/**', '!**/core/exact-json.ts'],
      message: 'The SDK takes only types and the JSON reader from core.',
      allowTypeImports: true,
    }),
    restrict(
      'web/src',
      // Its own `api` folder has the name of the server's, which is three or more folders up.
      {
        regex: `^(\\.\\./){3,}(${allBut('core', 'sdk').join('|')})/`,
        message: 'The panel talks only through the SDK.',
      },
      {
        // These import nothing, and keep every surface's wording and limits the same.
        group: [
          '**/core/**',
          '!**/core/visible.ts',
          '!**/core/limits.ts',
          '!**/core/exact-json.ts',
          '!**/core/documents/yaml-numbers.ts',
          '!**/core/approvals/wording.ts',
          '!**/core/orchestrations/vocabulary.ts',
        ],
        message: 'The panel takes only types from core.',
        allowTypeImports: true,
      },
      { regex: '/sdk/typescript/index\\.ts$', message: 'The index would bundle zod.', allowTypeImports: true },
    ),
    {
      files: ['web/src/**'],
      plugins: ['typescript', 'oxc', 'import', 'react'],
      rules: {
        'no-restricted-globals': ['error', 'fetch', 'EventSource', 'XMLHttpRequest', 'process', 'Buffer'],
        'react/no-danger': 'error',
      },
    },
    {
      files: ['core/**'],
      rules: {
        'no-restricted-properties': ['error', { object: 'Date', property: 'now', message: 'core is told the time.' }],
      },
    },
  ],
};

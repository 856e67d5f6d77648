export default {
  roots: ['test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2024' } }] },
  globalSetup: './test/support/global-setup.js',
  // Most tests wait on real servers, so they overlap well even on two cores.
  maxWorkers: 3,
  testTimeout: 90_000,
};

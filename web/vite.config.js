export default {
  // Relative, so that the panel also works under a proxy's path prefix.
  base: './',
  logLevel: 'warn',
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    // A test holds the first download to its budget, compressed.
    chunkSizeWarningLimit: 700,
    reportCompressedSize: false,
    // The libraries' "use client" marks mean nothing without server rendering.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
};

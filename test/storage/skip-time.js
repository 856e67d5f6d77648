// Preloaded with --import. Sets the process's clock ahead by SKIP_MS, so the product needs no hook for tests.
const { now } = Date;
Date.now = () => now() + Number(process.env.SKIP_MS);

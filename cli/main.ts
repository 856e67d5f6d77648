#!/usr/bin/env node
const [command, ...rest] = process.argv.slice(2);
const isForProgram = rest.length === 0 || rest.some((word) => ['install', 'help', '-h', '--help'].includes(word));

if (command === 'hook' && !isForProgram) {
  try {
    await (await import('./hook/run.ts')).runHook(rest);
  } catch (error) {
    // With any other status, the harness would run the tool.
    process.stderr.write(`Tollgate’s hook could not start, so the call is denied. ${String(error)}\n`);
    process.exitCode = 2;
  }
} else await (await import('./program.ts')).runProgram();

#!/usr/bin/env node
import { main } from '../dist/index.js';

// A reader such as `head` may close the pipe early. The exit status still stands.
process.stdout.on('error', (error) => {
  if (error.code !== 'EPIPE') throw error;
});

process.exitCode = await main(process.argv.slice(2));

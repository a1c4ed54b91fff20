import { setTimeout as sleep } from 'node:timers/promises';
import { statusOf, type Run } from '../log/runs.js';

const POLL_MS = 250;

/** Draws the run whenever it has changed, until the process is stopped or its reader has gone. */
export async function follow(currentRun: () => Run | undefined, render: (run: Run) => string): Promise<number> {
  const { stdout } = process;
  const stopped = new AbortController();
  stdout.once('error', () => stopped.abort());
  let shown = '';
  while (!stopped.signal.aborted) {
    const run = currentRun();
    const state = run ? stateOf(run) : '';
    if (run && state !== shown) stdout.write(stdout.isTTY ? `\x1b[H\x1b[2J${render(run)}` : render(run));
    shown = state;
    await sleep(POLL_MS);
  }
  return 0;
}

/** Leaves out the clock, which alone is no news. */
function stateOf({ id, events, agents }: Run): string {
  return [
    id,
    events.length,
    ...Array.from(agents.values(), (agent) => statusOf(agent) + String(agent.events.length)),
  ].join();
}

// A program that the watchdog runs when an orchestrator has ended. Its arguments: her exchange folder, marks and pids.
import fs from 'node:fs';
import { DETACHED, endTree, processesMarked } from './tree.js';

const [exchange, ...items] = process.argv.slice(2);
const pids = items.filter((item) => /^\d+$/.test(item)).map(Number);
const marks = items.filter((item) => !/^\d+$/.test(item) && item !== DETACHED);

async function reap(): Promise<void> {
  // A process can start another while it is being ended.
  for (let round = 0, left = [...pids, ...processesMarked(marks)]; left.length > 0 && round < 5; round++) {
    await endTree(left, processesMarked([DETACHED]));
    left = processesMarked(marks);
  }
  // A detached process still needs its count of leaves.
  if (exchange && !items.includes(DETACHED)) fs.rmSync(exchange, { recursive: true, force: true });
}

void reap();

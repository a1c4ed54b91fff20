// A process that runs each main file named on stdin, and prints the inputs that reached a spawn or canonical memory.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';

const linesOf = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n') : []);
const globals = new Set(Reflect.ownKeys(globalThis));

for (const main of (await text(process.stdin)).split('\n')) {
  process.chdir(path.join(main, '../..'));
  await (await import(pathToFileURL(main))).main();
  // Listeners and timers may still be at work. The immediate makes sure that the event loop turns once more.
  setImmediate(() => {});
  await once(process, 'beforeExit');
  console.log(JSON.stringify({ spawned: linesOf('spawns.log'), written: linesOf('MEMORY.md') }));
  for (const key of Reflect.ownKeys(globalThis)) if (!globals.has(key)) Reflect.deleteProperty(globalThis, key);
}

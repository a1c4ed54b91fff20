import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const PLUGIN = fileURLToPath(new URL('../plugin', import.meta.url));

const folders = [];

/** A new folder with these files. A value `{ link }` is a symlink, and a name that ends in a slash is a folder. */
export function createFolder(files = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'doctrine-adapters-')));
  folders.push(root);
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    fs.mkdirSync(name.endsWith('/') ? file : path.dirname(file), { recursive: true });
    if (typeof content === 'object') fs.symlinkSync(content.link, file);
    else if (!name.endsWith('/')) fs.writeFileSync(file, content);
  }
  return root;
}

export function removeFolders() {
  for (const folder of folders.splice(0)) fs.rmSync(folder, { recursive: true, force: true });
}

/** What the plugin has logged in a project. */
export function loggedEvents(root) {
  const log = path.join(root, '_infra/temp/events.jsonl');
  const lines = fs.existsSync(log) ? fs.readFileSync(log, 'utf8').trim().split('\n') : [];
  return lines.map((line) => JSON.parse(line));
}

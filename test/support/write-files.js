import fs from 'node:fs';
import path from 'node:path';

export function writeFiles(folder, files, options) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text, options);
  }
}

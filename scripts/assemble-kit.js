// Copies the built packages into dist/, where they import each other by relative paths. That makes the root one plain
// package. With bundleDependencies it would carry this machine's native binaries, and Yarn could not install it.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const repository = path.dirname(import.meta.dirname);
const [packages, kit] = ['packages', 'dist'].map((name) => path.join(repository, name));
const { resolve } = createRequire(import.meta.url);

const SIBLING = /(?<=\b(?:from |import\(|require\()(['"]))@subagent-doctrine\/[\w/-]+(?=\1)/g;
const NOT_SHIPPED = /(?:__pycache__|\.cache|\.tsbuildinfo)$/;

fs.rmSync(kit, { recursive: true, force: true });
for (const folder of fs.readdirSync(packages)) {
  const { name, version, type, files } = JSON.parse(
    fs.readFileSync(path.join(packages, folder, 'package.json'), 'utf8'),
  );
  const entries = files.filter((entry) => !entry.startsWith('!')).map((entry) => entry.split('/')[0]);
  const filter = (file) => !NOT_SHIPPED.test(file);
  for (const entry of new Set(entries))
    fs.cpSync(path.join(packages, folder, entry), path.join(kit, folder, entry), { recursive: true, filter });
  fs.writeFileSync(path.join(kit, folder, 'package.json'), JSON.stringify({ name, version, type }));
}

for (const name of fs.readdirSync(kit, { recursive: true }).filter((each) => /\.[cm]?[jt]s$/.test(each))) {
  const from = path.dirname(path.join(packages, name));
  const relative = (specifier) => path.relative(from, resolve(specifier)).replaceAll(path.sep, '/');
  const file = path.join(kit, name);
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(SIBLING, relative));
}

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { makeFolder } from './folder.js';

const inPackage = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));

test('schema.json is current (npm run schema -w packages/policy)', () => {
  const fresh = path.join(makeFolder(), 'schema.json');
  execFileSync(process.execPath, [inPackage('scripts/write-schema.mjs'), fresh]);
  expect(fs.readFileSync(inPackage('schema.json'), 'utf8')).toBe(fs.readFileSync(fresh, 'utf8'));
});

// An install from a git URL takes the root package alone, so its manifest repeats what the packages declare.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { output } from './install/consumer.js';
import { REPOSITORY } from './support/temp-project.js';

const read = (...names) => fs.readFileSync(path.join(REPOSITORY, ...names), 'utf8');
const root = JSON.parse(read('package.json'));
const packages = fs
  .readdirSync(path.join(REPOSITORY, 'packages'))
  .map((folder) => ({ folder, ...JSON.parse(read('packages', folder, 'package.json')) }));

const merged = (field) => Object.assign({}, ...packages.map((each) => each[field]));

test("the root has the packages' dependencies, at the same ranges", () => {
  expect(root.dependencies).toEqual(merged('dependencies'));
  for (const each of packages) expect(root.dependencies, each.name).toMatchObject(each.dependencies ?? {});
});

// npm refuses an optional peer that is out of range, which would keep the linter from a project on an older framework.
test("the root has the packages' peers, and takes the optional ones at any version", () => {
  const optional = merged('peerDependenciesMeta');
  const anyVersion = Object.fromEntries(Object.keys(optional).map((name) => [name, '*']));
  expect(root.peerDependencies).toEqual({ ...merged('peerDependencies'), ...anyVersion });
  expect(root.peerDependenciesMeta).toEqual(optional);
});

test('the root bundles the packages that it depends on', () => {
  const siblings = packages.map(({ name }) => name).filter((name) => name in root.dependencies);
  expect(root.bundleDependencies).toEqual(siblings.sort());
});

test.each(packages)('$name does not depend on itself, by any way', ({ name }) => {
  const needs = (each) => Object.keys(packages.find((other) => other.name === each)?.dependencies ?? {});
  const reached = new Set(needs(name));
  for (const each of reached) for (const next of needs(each)) reached.add(next);
  expect(reached).not.toContain(name);
});

test.each(['runtime-asserts', 'codemods', 'adapters'])('the root has the public entries of %s', (name) => {
  const { exports } = packages.find(({ folder }) => folder === name);
  const entries = Object.entries(exports).filter(([entry]) => !['./internal', './package.json'].includes(entry));
  expect(root.exports).toMatchObject(
    Object.fromEntries(
      entries.map(([entry, file]) => [`./${name}${entry.slice(1)}`, `./packages/${name}${file.slice(1)}`]),
    ),
  );
});

test.each(packages)("$name has the root's version, engines and licence, and a README", (each) => {
  expect(each).toMatchObject({ version: root.version, engines: root.engines, license: root.license });
  expect(read('packages', each.folder, 'LICENSE')).toBe(read('LICENSE'));
  expect(read('packages', each.folder, 'README.md').split('\n')[0]).toBe(`# ${each.name}`);
});

test('in a checkout every package imports by its name, and the command runs', async () => {
  const imports = packages.map(({ name }) => `import '${name}';`).join('');
  expect(await output(REPOSITORY, ['node', '--input-type=module', '--eval', imports])).toBe('');
  expect(await output(REPOSITORY, ['subagent-doctrine', '--version'])).toBe(`${root.version}\n`);
});

// The whole kit is the root package alone, so its manifest repeats what the packages declare.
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

// ESLint is among them to keep npm from choosing, for the parser's peer, a release that needs Node 22.
test("the root has the packages' third-party dependencies, at the same ranges", () => {
  const thirdParty = (dependencies = {}) =>
    Object.fromEntries(Object.entries(dependencies).filter(([name]) => !packages.some((each) => each.name === name)));
  expect(root.dependencies).toEqual({ ...thirdParty(merged('dependencies')), eslint: expect.any(String) });
  for (const each of packages) expect(root.dependencies, each.name).toMatchObject(thirdParty(each.dependencies));
});

// npm refuses an optional peer that is out of range, which would keep the linter from a project on an older framework.
test("the root has the packages' peers, and takes the optional ones at any version", () => {
  const optional = merged('peerDependenciesMeta');
  const anyVersion = Object.fromEntries(Object.keys(optional).map((name) => [name, '*']));
  expect(root.peerDependencies).toEqual({ ...merged('peerDependencies'), ...anyVersion });
  expect(root.peerDependenciesMeta).toEqual({ ...optional, eslint: { optional: true } });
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
      entries.map(([entry, file]) => [`./${name}${entry.slice(1)}`, `./dist/${name}${file.slice(1)}`]),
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

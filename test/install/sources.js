// What a user takes from this repository.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { REPOSITORY } from '../support/temp-project.js';
import { output } from './consumer.js';

const read = (file) => fs.readFileSync(path.join(REPOSITORY, file), 'utf8');

export const README_CONFIG = /^```js\r?\n(.*?)^```/ms.exec(read('README.md'))[1];

/** What the manual installs to put TypeScript 6 beside TypeScript 7. */
export const documentedAliases = () =>
  /^npm install --save-dev (typescript@npm:.*)$/m.exec(read('docs/install.md'))[1].split(' ');

const { packages: locked } = JSON.parse(read('package-lock.json'));

/** A third party's package at the version in the lock file, so that its next release cannot fail these tests. */
export const pinned = (name) => `${name}@${locked[`node_modules/${name}`].version}`;

/** Packs the built packages with these folder names, by default all of them. */
export async function tarballs(destination, folders = fs.readdirSync(path.join(REPOSITORY, 'packages'))) {
  const workspaces = folders.map((folder) => `--workspace=packages/${folder}`);
  await output(REPOSITORY, ['npm', 'pack', ...workspaces, '--pack-destination', destination]);
  return fs.readdirSync(destination).map((file) => path.join(destination, file));
}

/** Packs the whole kit, as the README says. */
export async function kitTarball(destination) {
  const printed = await output(REPOSITORY, ['npm', 'pack', '--pack-destination', destination]);
  return path.join(destination, printed.trimEnd().split('\n').at(-1));
}

/** Commits the working tree to a new repository, so that uncommitted work is tested too. */
export async function gitUrl(destination) {
  const listed = await output(REPOSITORY, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of listed.split('\0').filter(Boolean)) {
    const source = path.join(REPOSITORY, file);
    if (fs.existsSync(source)) fs.cpSync(source, path.join(destination, file), { verbatimSymlinks: true });
  }
  const git = (...words) => output(destination, ['git', '-c', 'user.name=test', '-c', 'user.email=', ...words]);
  await git('init');
  await git('add', '--all');
  await git('commit', '--quiet', '--no-gpg-sign', '--no-verify', '--message', 'The working tree');
  return `git+${pathToFileURL(destination)}`;
}

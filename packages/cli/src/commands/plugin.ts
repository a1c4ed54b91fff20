import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { HELP, parseFlags } from '../flags.js';

const USAGE = `Usage: subagent-doctrine plugin [options]

Adds the kit's plugin to Claude Code, by running "claude plugin".

Options:
  --scope SCOPE   user (default), project or local, as "claude plugin install" takes it
  --path          Only print the plugin's folder
`;

const FLAGS = { ...HELP, scope: { type: 'string', default: 'user' }, path: { type: 'boolean' } } as const;

/** From this package: in the whole kit or a checkout, and among separate packages. */
const FOLDERS = ['../adapters/plugin', '../@subagent-doctrine/adapters/plugin'];

export function plugin(args: string[]): number {
  const { values: flags } = parseFlags('plugin', args, FLAGS);
  if (flags.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const folder = FOLDERS.map((each) => fileURLToPath(new URL(`../../${each}`, import.meta.url))).find(fs.existsSync);
  if (folder === undefined) throw new Error('The plugin is in @subagent-doctrine/adapters, which is not installed.');
  if (flags.path) process.stdout.write(`${folder}\n`);
  else {
    claude('marketplace', 'add', folder, '--scope', flags.scope);
    claude('install', 'subagent-doctrine@subagent-doctrine', '--scope', flags.scope);
  }
  return 0;
}

function claude(...args: string[]): void {
  const { error, status } = spawnSync('claude', ['plugin', ...args], { stdio: 'inherit' });
  if (error) throw new Error(`"claude" cannot be started (${error.message}). --path prints the folder to add by hand.`);
  if (status !== 0) throw new Error(`"claude plugin ${args.join(' ')}" failed.`);
}

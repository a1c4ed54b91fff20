import fs from 'node:fs';
import path from 'node:path';
import { displayPath, realPath } from '@subagent-doctrine/analyzer';
import { CONFIG_FILE, findConfigFile, findUp } from '@subagent-doctrine/policy';
import { HELP, parseFlags } from '../flags.js';
import { configText } from '../init/config-text.js';
import { noteErrors } from '../inspect-paths.js';
import { survey } from '../survey/index.js';
import { note } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { count } from '../words.js';

const USAGE = `Usage: subagent-doctrine init [options]

Looks for this project's spawners, subagents, depth names and memory, prints a config, and saves it as ${CONFIG_FILE}.
It never overwrites a file.

Options:
  --dry-run   Print the config without saving it
`;

/** Where the config's schema lies after an install from tarballs, and after one from git. */
const SCHEMAS = [
  'node_modules/@subagent-doctrine/policy/schema.json',
  'node_modules/eslint-plugin-subagent-doctrine/packages/policy/schema.json',
];

export async function init(args: string[]): Promise<number> {
  const { values: flags, positionals } = parseFlags('init', args, { ...HELP, 'dry-run': { type: 'boolean' } });
  if (flags.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  if (positionals.length > 0) throw new Error("init takes no paths. Run it in the project's top folder.");

  const cwd = realPath(process.cwd());
  const { proposals, seen, errors } = withProgress((onProgress) => survey(cwd, onProgress));
  if (seen.files === 0) {
    throw new Error("No JavaScript, TypeScript or agent file was found here. Run init in the project's top folder.");
  }
  const text = configText(proposals, findSchema(cwd));
  process.stdout.write(text);

  noteErrors('warning', errors, cwd);
  const found = `${count(seen.spawns, 'spawn')} and ${count(seen.memoryWrites, 'memory write')}`;
  note('note', `This config recognises ${found} in ${count(seen.files, 'file')}.`);
  if (!flags['dry-run']) await save(text, cwd);
  return 0;
}

/** A workspace's packages may be installed in a folder above it. */
function findSchema(cwd: string): string | undefined {
  const schemaIn = (folder: string): string | undefined =>
    SCHEMAS.map((schema) => path.join(folder, schema)).find((file) => fs.existsSync(file));
  const file = schemaIn(findUp(cwd, (folder) => schemaIn(folder) !== undefined) ?? cwd);
  if (file === undefined) return undefined;
  const relative = displayPath(cwd, file);
  return relative.startsWith('../') ? relative : `./${relative}`;
}

async function save(text: string, cwd: string): Promise<void> {
  const current = findConfigFile(cwd);
  if (current !== undefined) {
    note('note', `Nothing was saved, because ${displayPath(cwd, current)} already governs this folder.`);
    return;
  }
  try {
    await fs.promises.writeFile(path.join(cwd, CONFIG_FILE), text, { flag: 'wx' });
  } catch (cause) {
    throw new Error(`${CONFIG_FILE} cannot be written (${(cause as NodeJS.ErrnoException).code ?? ''}).`, { cause });
  }
  note('note', `Saved ${CONFIG_FILE}. Read it, then run "subagent-doctrine check".`);
}

import fs from 'node:fs';
import path from 'node:path';
import { choose, HELP, parseFlags } from '../flags.js';
import { assertOrchestrator, projectPolicy, shortPath } from '../log/project.js';
import { LogReader } from '../log/read.js';
import { Runs } from '../log/runs.js';
import { accept, Conflict, reject } from '../review/decide.js';
import { renderJson, renderText } from '../review/list.js';
import { waitingWrites } from '../review/writes.js';
import { note, oneLine } from '../terminal/output.js';

const USAGE = `Usage: subagent-doctrine review [options]

Shows what subagents tried to write to canonical memory, as diffs that wait for a decision.

Options:
  --format FORMAT   text (default) or json
  --accept ID       Merge this write into today's file
  --reject ID       Drop it

Exit status: 0, 1 for a conflict, 2 when it could not be tried.
`;

const FLAGS = {
  ...HELP,
  format: { type: 'string', default: 'text' },
  accept: { type: 'string', multiple: true },
  reject: { type: 'string', multiple: true },
} as const;

export async function review(args: string[]): Promise<number> {
  const { values: flags, positionals } = parseFlags('review', args, FLAGS);
  if (flags.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const [id, ...others] = [...(flags.accept ?? []), ...(flags.reject ?? [])];
  if (others.length > 0 || positionals.length > 0) throw new Error('review takes one --accept ID or one --reject ID.');
  const render = choose('format', flags.format, { text: renderText, json: renderJson });
  const policy = projectPolicy();
  const log = new LogReader(policy);
  const agents = new Runs().addAll(log.read()).agents();
  const writes = waitingWrites(policy);
  if (id === undefined) {
    if (agents.size === 0) note('note', log.whyEmpty);
    log.noteSkipped();
    process.stdout.write(render(writes, agents));
    return 0;
  }

  assertOrchestrator(policy, 'decides what becomes memory');
  const write = writes.find((each) => each.id === id);
  if (!write) throw new Error(`No write "${id}" waits in ${policy.tempRoot}. "review" lists those that do.`);
  const start = agents.get(write.agentId)?.start ?? fs.statSync(path.join(policy.tempRoot, write.agentId)).birthtimeMs;
  try {
    if (flags.accept) await accept(write, start);
    else reject(write);
  } catch (error) {
    if (!(error instanceof Conflict)) throw error;
    note('error', error.message);
    return 1;
  }
  process.stdout.write(`${flags.accept ? 'Merged' : 'Dropped'} the write to ${oneLine(shortPath(write.path))}.\n`);
  return 0;
}

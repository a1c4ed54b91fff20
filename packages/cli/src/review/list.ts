import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { toJson } from '../json.js';
import { shortPath } from '../log/project.js';
import type { Agent } from '../log/runs.js';
import { oneLine, paint, printable } from '../terminal/output.js';
import { count } from '../words.js';
import { readIfThere, textOf, type Write } from './writes.js';

/** Finding a diff takes time in the square of its length. */
const MAX_CHANGED_LINES = 5000;

export function renderJson(writes: Write[], agents: Map<string, Agent>): string {
  const entries = writes.map((write) => ({
    id: write.id,
    path: write.path,
    name: agents.get(write.agentId)?.name ?? null,
    diff: diffOf(write),
    agentId: write.agentId,
    time: write.time.toISOString(),
    keptAt: write.keptAt,
    ...(write.isVirtual && { virtual: true }),
  }));
  return toJson({ version: 1, writes: entries });
}

export function renderText(writes: Write[], agents: Map<string, Agent>): string {
  if (writes.length === 0) return 'No ignored write waits for a decision.\n';
  const entries = writes.map((write) => {
    const who = agents.get(write.agentId)?.name ?? write.agentId;
    const title = `${shortPath(write.path)}${write.isVirtual ? ' (not on disk)' : ''}, by ${who}`;
    const lines = diffOf(write).trimEnd().split(/\r?\n/);
    const hunks = lines[0]?.startsWith('--- ') ? lines.slice(2) : lines;
    return `${paint('bold', write.id)} ${oneLine(title)} at ${write.time.toISOString()}\n${hunks.map(colored).join('\n')}\n\n`;
  });
  return `${entries.join('')}${count(writes.length, 'ignored write')}. Decide with --accept ID or --reject ID.\n`;
}

function diffOf({ path, keptAt, base, kept, isVirtual }: Write): string {
  const before = textOf(base ?? (isVirtual ? undefined : readIfThere(path)) ?? Buffer.alloc(0));
  const after = textOf(kept);
  const copy = oneLine(shortPath(keptAt));
  if (before === undefined || after === undefined) return `Not text. See ${copy}.\n`;
  const name = oneLine(shortPath(path));
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY, maxEditLength: MAX_CHANGED_LINES };
  const patch = createTwoFilesPatch(name, name, before, after, undefined, undefined, options);
  return patch ?? `More than ${MAX_CHANGED_LINES} lines differ. See ${copy}.\n`;
}

function colored(line: string): string {
  const color = ({ '+': 'green', '-': 'red', '@': 'cyan' } as const)[line.charAt(0)];
  return color ? paint(color, printable(line)) : printable(line);
}

// Reads the log a piece at a time. Any process can write to it, so nothing in it is trusted.
import fs from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import type { Policy } from '@subagent-doctrine/policy';
import type { DoctrineEvent } from '@subagent-doctrine/runtime-asserts';
import { logFiles } from '@subagent-doctrine/runtime-asserts/internal';
import { note } from '../terminal/output.js';
import { count } from '../words.js';

const CHUNK_BYTES = 1024 * 1024;
const MAX_LINE_LENGTH = 1024 * 1024;
const EVENT_START = /(?=\{"version": ?1,)/;
const TEXT_FIELDS = [
  'id',
  'parentId',
  'name',
  'run',
  'route',
  'status',
  'code',
  'intent',
  'path',
  'operation',
  'keptAt',
];

export class LogReader {
  /** By inode, so that a file which was rotated is not read again. */
  private readonly places = new Map<number, { offset: number; rest: string; decoder: StringDecoder }>();
  private skipped = 0;

  constructor(private readonly policy: Policy) {}

  get whyEmpty(): string {
    const [, file] = logFiles(this.policy);
    const cause = this.policy.config.log ? '' : ' The config sets "log" to false.';
    return `${isFile(file) ? 'There are no events in' : 'There is no log at'} ${file}.${cause}`;
  }

  /** The events that have come since the last call. */
  *read(): Generator<DoctrineEvent> {
    const gone = new Set(this.places.keys());
    // The current file is opened first, so a rotation in between cannot hide it.
    const descriptors = logFiles(this.policy).reverse().flatMap(openIfThere).reverse();
    try {
      for (const descriptor of descriptors) {
        const { ino, size } = fs.fstatSync(descriptor);
        gone.delete(ino);
        if (size < (this.places.get(ino)?.offset ?? 0)) this.places.delete(ino);
        yield* this.readOn(descriptor, ino);
      }
    } finally {
      for (const descriptor of descriptors) fs.closeSync(descriptor);
    }
    for (const inode of gone) this.places.delete(inode);
  }

  noteSkipped(): void {
    const lines = this.skipped + [...this.places.values()].filter(({ rest }) => rest !== '').length;
    if (lines > 0) note('note', `Left out ${count(lines, 'line')} of the log: cut short, or not in its format.`);
  }

  private *readOn(descriptor: number, inode: number): Generator<DoctrineEvent> {
    const place = this.places.get(inode) ?? { offset: 0, rest: '', decoder: new StringDecoder() };
    this.places.set(inode, place);
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let size; (size = fs.readSync(descriptor, chunk, 0, CHUNK_BYTES, place.offset)) > 0;) {
      place.offset += size;
      const lines = (place.rest + place.decoder.write(chunk.subarray(0, size))).split('\n');
      place.rest = (lines.pop() ?? '').slice(-MAX_LINE_LENGTH);
      for (const line of lines) yield* this.eventsIn(line.trim());
    }
    // A last line is whole if it parses.
    const last = parseEvent(place.rest);
    if (!last) return;
    place.rest = '';
    yield last;
  }

  private eventsIn(line: string): DoctrineEvent[] {
    const event = parseEvent(line);
    if (event) return [event];
    if (line !== '') this.skipped++;
    // A line that was cut short has the next event at its end.
    return line.split(EVENT_START).flatMap((part) => parseEvent(part) ?? []);
  }
}

export function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file, { throwIfNoEntry: false })?.isFile() === true;
}

function openIfThere(file: string): number[] {
  try {
    return isFile(file) ? [fs.openSync(file, 'r')] : [];
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw error;
  }
}

function parseEvent(line: string): DoctrineEvent | undefined {
  if (!line.endsWith('}')) return undefined;
  try {
    const fields = JSON.parse(line) as Record<string, unknown>;
    const { version, type, time, subagent_depth: depth, pid = 0, paths = [] } = fields;
    const isEvent =
      version === 1 &&
      typeof type === 'string' &&
      typeof time === 'string' &&
      !Number.isNaN(Date.parse(time)) &&
      [depth, pid].every(Number.isInteger) &&
      TEXT_FIELDS.every((name) => typeof (fields[name] ?? '') === 'string') &&
      Array.isArray(paths) &&
      paths.every((each) => typeof each === 'string');
    return isEvent ? (fields as DoctrineEvent) : undefined;
  } catch {
    return undefined;
  }
}

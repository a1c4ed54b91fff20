import fs from 'node:fs';
import path from 'node:path';
import { realPath } from '@subagent-doctrine/analyzer';
import { decodeText } from '@subagent-doctrine/policy';

const VERSION = 1;
const FIELDS = ['file', 'rule', 'within', 'code'] as const;

/** One accepted finding. `file` is relative to the baseline, and `code` is a fingerprint. */
export type Entry = Record<(typeof FIELDS)[number], string>;

/** Undefined when there is no such file yet. */
export function readBaseline(file: string): Entry[] | undefined {
  let text: string;
  try {
    text = decodeText(fs.readFileSync(file));
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    throw new Error(`The baseline ${file} cannot be read (${code ?? String(cause)}).`, { cause });
  }
  return text.trim() === '' ? undefined : parse(text, file);
}

function parse(text: string, file: string): Entry[] {
  const refuse = (problem: string) => new Error(`${file} is not a usable baseline: ${problem}.`);
  if (/^<{7} /m.test(text))
    throw refuse('it holds a merge conflict. Resolve it, or delete the file and record it again');
  let value: { version?: unknown; accepted?: unknown } | null;
  try {
    value = JSON.parse(text) as typeof value;
  } catch (error) {
    throw refuse(`it is not JSON (${(error as Error).message})`);
  }

  if (typeof value?.version === 'number' && value.version > VERSION) {
    throw refuse(`it has version ${value.version}, and this release reads version ${VERSION}`);
  }
  if (value?.version !== VERSION || !Array.isArray(value.accepted)) {
    throw refuse(`it needs "version": ${VERSION} and a list "accepted"`);
  }
  return value.accepted.map((entry: Partial<Entry> | null, index) => {
    const missing = FIELDS.find((field) => typeof entry?.[field] !== 'string');
    if (missing) throw refuse(`"accepted[${index}].${missing}" must be a string`);
    return entry as Entry;
  });
}

/** Sorted, one finding a line, so that diffs are short and branches merge. */
export function writeBaseline(file: string, entries: Entry[]): void {
  const lines = entries.map((entry) => `\n    ${JSON.stringify(entry, [...FIELDS])}`).sort();
  const text = `{\n  "version": ${VERSION},\n  "accepted": [${lines.join(',')}\n  ]\n}\n`;
  const target = realPath(path.resolve(file));
  const draft = `${target}.${process.pid}.tmp`;
  try {
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(draft, text);
    fs.renameSync(draft, target);
  } catch (cause) {
    if (fs.existsSync(draft)) fs.rmSync(draft);
    const { code } = cause as NodeJS.ErrnoException;
    throw new Error(`The baseline ${file} cannot be written (${code ?? String(cause)}).`, { cause });
  }
}

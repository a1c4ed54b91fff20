import fs from 'node:fs';
import path from 'node:path';
import { realPath } from '@subagent-doctrine/analyzer';
import { decodeText } from '@subagent-doctrine/policy';

const VERSION = 2;
const SITE_FIELDS = ['file', 'within', 'code'];
const ENTRY_FIELDS = ['file', 'rule', 'within', 'code'];

/** A piece of code. `file` is relative to the baseline, and `code` is a fingerprint. */
export interface Mark {
  file: string;
  within: string;
  code: string;
}

/** One accepted finding. */
export interface Entry extends Mark {
  rule: string;
  /** Empty for a finding at its own site. Absent from an entry of version 1, which a partial update keeps as it is. */
  sites?: Mark[];
}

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
    throw refuse(`it has version ${value.version}, and this release reads up to version ${VERSION}`);
  }
  if ((value?.version !== 1 && value?.version !== VERSION) || !Array.isArray(value.accepted)) {
    throw refuse(`it needs "version": 1 or ${VERSION}, and a list "accepted"`);
  }

  function requireStrings(item: unknown, name: string, fields: string[]): void {
    const missing = fields.find((field) => typeof (item as Record<string, unknown> | null)?.[field] !== 'string');
    if (missing) throw refuse(`"${name}.${missing}" must be a string`);
  }
  return value.accepted.map((entry: unknown, index) => {
    const name = `accepted[${index}]`;
    requireStrings(entry, name, ENTRY_FIELDS);
    const { sites = [] } = entry as { sites?: unknown };
    if (!Array.isArray(sites)) throw refuse(`"${name}.sites" must be a list`);
    sites.forEach((site, number) => requireStrings(site, `${name}.sites[${number}]`, SITE_FIELDS));
    return entry as Entry;
  });
}

/** Sorted, with a line for each finding and each site, so that diffs are short and branches merge. */
export function writeBaseline(file: string, entries: Entry[]): void {
  const text = `{\n  "version": ${VERSION},\n  "accepted": ${list(entries.map(formatEntry), '  ')}\n}\n`;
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

function formatEntry(entry: Entry): string {
  const json = JSON.stringify(entry, ENTRY_FIELDS);
  const sites = entry.sites?.map((site) => JSON.stringify(site, SITE_FIELDS));
  return sites ? `${json.slice(0, -1)},"sites":${list(sites, '    ')}}` : json;
}

function list(items: string[], indent: string): string {
  const lines = items.map((item) => `\n${indent}  ${item}`).sort();
  return lines.length > 0 ? `[${lines.join(',')}\n${indent}]` : '[]';
}

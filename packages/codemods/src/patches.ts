// A file's change as text: a diff to read, and a patch that `git apply` takes.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import { displayPath } from '@subagent-doctrine/analyzer';
import { encodeLike } from '@subagent-doctrine/policy';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { askGit } from './git.js';
import type { FileChange } from './result.js';

type Texts = Pick<FileChange, 'file' | 'before' | 'after'>;

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const BASE_85 = `0123456789${LETTERS}!#$%&()*+-;<=>?@^_\`{|}~`;

export function diffOf({ file, before, after }: Texts, cwd: string): string {
  const name = displayPath(cwd, file);
  // A diff is UTF-8, so it can show no other BOM.
  const bom = fs.readFileSync(file).toString('utf8', 0, 3) === '\uFEFF' ? '\uFEFF' : '';
  const layout = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const [from, to] = [quoted(`a/${name}`), quoted(`b/${name}`)];
  return createTwoFilesPatch(from, to, bom + before, bom + after, undefined, undefined, layout);
}

/** git takes UTF-16 for binary data, unless an attribute has it convert the file. */
export function patchOf(change: Texts, cwd: string): string {
  const { file, before, after } = change;
  const bytes = fs.readFileSync(file);
  const isConverted = (): boolean =>
    /: utf-16\S*$/i.test(askGit(path.dirname(file), 'check-attr', 'working-tree-encoding', '--', file) ?? '');
  if (!/^(?:fffe|feff)$/.test(bytes.toString('hex', 0, 2)) || isConverted()) return diffOf(change, cwd);

  // Under git's own header a path starts at the top of the repository, wherever the patch is applied.
  const name = displayPath(askGit(cwd, 'rev-parse', '--show-toplevel') ?? cwd, file);
  const algorithm = askGit(cwd, 'rev-parse', '--show-object-format') === 'sha256' ? 'sha256' : 'sha1';
  const idOf = (blob: Buffer): string =>
    createHash(algorithm).update(`blob ${blob.length}\0`).update(blob).digest('hex');
  const [old, fresh] = [encodeLike(bytes, before), encodeLike(bytes, after)];
  return [
    `diff --git ${quoted(`a/${name}`)} ${quoted(`b/${name}`)}`,
    `index ${idOf(old)}..${idOf(fresh)}`,
    'GIT binary patch',
    literal(fresh),
    literal(old),
    '',
  ].join('\n');
}

/** A name with a control character, a quote or a backslash is written as a C string. */
function quoted(name: string): string {
  const escaped = name.replace(
    /[^ !#-[\]-~\x80-\uffff]/g,
    (each) => `\\${each.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return escaped === name ? name : `"${escaped}"`;
}

/** Deflated bytes in lines of up to 52. A line has a letter for its length, then five digits for each four bytes. */
function literal(bytes: Buffer): string {
  const deflated = deflateSync(bytes);
  const padded = Buffer.concat([deflated, Buffer.alloc(3)]);
  let text = `literal ${bytes.length}\n`;
  for (let start = 0; start < deflated.length; start += LETTERS.length) {
    const length = Math.min(LETTERS.length, deflated.length - start);
    text += LETTERS.charAt(length - 1);
    for (let at = start; at < start + length; at += 4)
      for (const power of [4, 3, 2, 1, 0])
        text += BASE_85.charAt(Math.floor(padded.readUInt32BE(at) / 85 ** power) % 85);
    text += '\n';
  }
  return text;
}

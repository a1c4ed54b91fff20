// Which files are type-checked, and under which config. It needs no compiler.
import fs from 'node:fs';
import path from 'node:path';
import { decodeText, findUp } from '@subagent-doctrine/policy';

export function findTsconfig(start: string): string | undefined {
  const configIn = (folder: string): string | undefined =>
    ['tsconfig.json', 'jsconfig.json'].map((name) => path.join(folder, name)).find((file) => fs.existsSync(file));
  const folder = findUp(start, (each) => configIn(each) !== undefined);
  return folder === undefined ? undefined : configIn(folder);
}

/** `checkJs` may come from a config that this one extends, which only the type checker will read. */
export function isTypeChecked(file: string, text: string, tsconfig: string | undefined): boolean {
  return (
    /\.[cm]?tsx?$/.test(file) ||
    text.includes('@ts-check') ||
    (tsconfig !== undefined && /"(?:checkJs|extends)"/.test(decodeText(fs.readFileSync(tsconfig))))
  );
}

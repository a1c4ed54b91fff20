import path from 'node:path';
import { displayPath } from '@subagent-doctrine/analyzer';
import { BUILD_OUTPUT } from './names.js';
import type { Proposal } from './trial.js';

/** Build output that no .gitignore hides, where it has a `src` beside it. It would repeat each finding. */
export function proposeIgnore(root: string, files: readonly string[]): Proposal[] {
  const relatives = files.map((file) => displayPath(root, file));
  const outputs = new Set(relatives.flatMap((file) => BUILD_OUTPUT.exec(file)?.[0] ?? []));
  return [...outputs].flatMap((value) => {
    const source = path.posix.join(value, '../src');
    return relatives.some((file) => file.startsWith(`${source}/`))
      ? { value, evidence: `looks built from ${source}` }
      : [];
  });
}

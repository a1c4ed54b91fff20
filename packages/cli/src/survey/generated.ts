import fs from 'node:fs';
import path from 'node:path';
import { displayPath, MAX_FILE_BYTES } from '@subagent-doctrine/analyzer';
import { BUILD_OUTPUT } from './names.js';
import { escapeGlob, type Proposal } from './trial.js';

const BUNDLE_BYTES = 50_000;
const MINIFIED_LINE = 300;

export function proposeIgnore(root: string, files: readonly string[]): Proposal[] {
  const built = buildOutput(files.map((file) => displayPath(root, file)));
  const bundles = files.flatMap((file) => {
    const relative = displayPath(root, file);
    const evidence = !built.some(({ value }) => relative.startsWith(`${value}/`)) && whyGenerated(file);
    return evidence ? { value: escapeGlob(relative), evidence } : [];
  });
  return [...built, ...bundles];
}

function whyGenerated(file: string): string | undefined {
  try {
    const { size } = fs.statSync(file);
    if (size > MAX_FILE_BYTES) return 'too large to analyse';
    const isMinified = size > BUNDLE_BYTES && size / fs.readFileSync(file, 'utf8').split('\n').length > MINIFIED_LINE;
    return isMinified ? 'looks minified' : undefined;
  } catch {
    // The analysis reports a file that cannot be read.
    return undefined;
  }
}

/** Build output that no .gitignore hides, where it has a `src` beside it. It would repeat each finding. */
function buildOutput(relatives: string[]): Proposal[] {
  const outputs = new Set(relatives.flatMap((file) => BUILD_OUTPUT.exec(file)?.[0] ?? []));
  return [...outputs].flatMap((value) => {
    const source = path.posix.join(value, '../src');
    return relatives.some((file) => file.startsWith(`${source}/`))
      ? { value, evidence: `looks built from ${source}` }
      : [];
  });
}

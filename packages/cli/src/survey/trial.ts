import { inlinePolicy } from '@subagent-doctrine/policy';
import { Project } from '../project.js';
import type { Analysis } from '../report.js';
import { displayPath } from '../workspace/paths.js';
import type { Definition } from './clues.js';

/** A value for the config, with what speaks for it. An unsure one is shown but not switched on. */
export interface Proposal<T = string> {
  value: T;
  evidence: string;
  unsure?: boolean;
}

/** A project's sources, to be analysed under one candidate config after another. */
export class Trial {
  constructor(
    readonly root: string,
    readonly sources: ReadonlyMap<string, string>,
  ) {}

  run(config: object): Analysis {
    const project = new Project(inlinePolicy(config, this.root, 'the proposed config'));
    for (const [file, text] of this.sources) project.set(file, text);
    return project.analyze();
  }

  relative(file: string): string {
    return displayPath(this.root, file);
  }

  /** A glob that matches this path alone. */
  globOf(file: string): string {
    return this.relative(file).replace(/[*?[\]{}()!|]/g, '\\$&');
  }

  symbolOf({ file, name }: Definition): string {
    return `${this.globOf(file)}#${name}`;
  }

  /** "src/a.ts:3 and 2 more" */
  cite(sites: readonly { file: string; line: number }[]): string {
    const [first] = sites;
    const place = first ? `${this.relative(first.file)}:${first.line}` : '';
    return sites.length > 1 ? `${place} and ${sites.length - 1} more` : place;
  }
}

/** The distinct values, the most frequent first. */
export function byFrequency<T>(values: readonly T[]): T[] {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([value]) => value);
}

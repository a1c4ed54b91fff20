import path from 'node:path';
import { displayPath, Project, type Analysis } from '@subagent-doctrine/analyzer';
import { inlinePolicy, type Policy } from '@subagent-doctrine/policy';
import type { Definition } from './clues.js';

/** A value for the config, with what speaks for it. An unsure one is shown but not switched on. */
export interface Proposal<T = string> {
  value: T;
  evidence: string;
  unsure?: boolean;
}

/** A project's sources, to be analysed under one candidate config after another. */
export class Trial {
  readonly #routes = new Map<string, string | undefined>();

  constructor(
    readonly root: string,
    readonly sources: ReadonlyMap<string, string>,
  ) {}

  policy(config: object): Policy {
    return inlinePolicy(config, this.root, 'the proposed config');
  }

  run(config: object, sources: ReadonlyMap<string, string> = this.sources): Analysis {
    const project = new Project(this.policy(config));
    for (const [file, text] of sources) project.set(file, text);
    return project.analyze();
  }

  /** The route of the spawn in a line of code, if the analyzer knows it as one without any config. */
  routeOf(code: string): string | undefined {
    if (!this.#routes.has(code)) {
      const { spawns } = this.run({}, new Map([[path.join(this.root, 'sample.mjs'), code]]));
      this.#routes.set(code, spawns[0]?.route);
    }
    return this.#routes.get(code);
  }

  relative(file: string): string {
    return displayPath(this.root, file);
  }

  globOf(file: string): string {
    return escapeGlob(this.relative(file));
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

/** A glob that matches this path alone. */
export function escapeGlob(relative: string): string {
  return relative.replace(/[*?[\]{}()!|]/g, '\\$&');
}

/** The distinct values, the most frequent first. */
export function byFrequency<T>(values: readonly T[]): T[] {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([value]) => value);
}

import path from 'node:path';
import type { ChainStep, Finding } from './report.js';

const MAX_STEPS = 10;

/** What is wrong, the shortest chain that leads there, how many other sites there are, and what to do: a line each. */
export function formatMessage({ problem, chain, sites, advice }: Finding, cwd: string): string {
  const describe = ({ name, file, line }: ChainStep, index: number): string =>
    index === 0 ? name : `${name} (${path.relative(cwd, file).replaceAll(path.sep, '/')}:${line})`;
  const steps = chain.map(describe);
  if (steps.length > MAX_STEPS)
    steps.splice(MAX_STEPS / 2, steps.length - MAX_STEPS + 1, `${steps.length - MAX_STEPS + 1} more calls`);
  const others = sites.length - 1;
  const more = others > 0 && `It also leads to ${others} other ${others === 1 ? 'site' : 'sites'}.`;
  return [problem, steps.join(' → '), more, advice].filter(Boolean).join('\n');
}

import { choose, HELP, parseFlags } from '../flags.js';
import { inspectPaths, noteBlindSpots, type Report } from '../inspect-paths.js';

const USAGE = `Usage: subagent-doctrine map [paths] [options]

Shows who spawns whom, who writes canonical memory, and what could not be resolved.

Options:
  --format FORMAT   text (default), json, mermaid or html
  --config FILE     Use this config, not the nearest subagent-doctrine.json

Example: subagent-doctrine map --format html > map.html

Exit status: 0, or 2 when a file could not be analysed. Findings do not fail it.
`;

const FLAGS = { ...HELP, format: { type: 'string', default: 'text' }, config: { type: 'string' } } as const;

const FORMATS: Record<string, () => Promise<{ render: (report: Report) => string }>> = {
  text: () => import('../map/text.js'),
  json: () => import('../map/json.js'),
  mermaid: () => import('../map/mermaid.js'),
  html: () => import('../map/html/page.js'),
};

export async function map(args: string[]): Promise<number> {
  const { values: flags, positionals: paths } = parseFlags('map', args, FLAGS);
  if (flags.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const { render } = await choose('format', flags.format, FORMATS)();
  const report = inspectPaths(paths, flags);
  process.stdout.write(render(report));
  noteBlindSpots(report);
  return report.errors.length > 0 ? 2 : 0;
}

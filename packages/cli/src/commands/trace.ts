import { choose, HELP, parseFlags } from '../flags.js';
import { projectPolicy } from '../log/project.js';
import { LogReader } from '../log/read.js';
import { Runs, type Run } from '../log/runs.js';
import { note } from '../terminal/output.js';
import { follow } from '../trace/follow.js';

const USAGE = `Usage: subagent-doctrine trace [options]

Shows the latest run in the log: its subagents, how each ended, and what was refused or ignored.

Options:
  --run ID          Show this run. The start of its id is enough
  --format FORMAT   text (default), json or html
  --follow          Show it again whenever it changes

Exit status: 0, or 2 when there is no such run.
`;

const FLAGS = {
  ...HELP,
  run: { type: 'string' },
  format: { type: 'string', default: 'text' },
  follow: { type: 'boolean' },
} as const;

const FORMATS: Record<string, () => Promise<{ render: (run: Run) => string }>> = {
  text: () => import('../trace/text.js'),
  json: () => import('../trace/json.js'),
  html: () => import('../trace/html.js'),
};

const MOST_NAMED_RUNS = 5;

export async function trace(args: string[]): Promise<number> {
  const { values: flags, positionals } = parseFlags('trace', args, FLAGS);
  if (flags.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  if (positionals.length > 0) throw new Error('trace takes no paths. Name a run with --run ID.');
  if (flags.follow && flags.format === 'html') throw new Error('--follow works with text and json, not with html.');
  const { render } = await choose('format', flags.format, FORMATS)();
  const log = new LogReader(projectPolicy());
  const runs = new Runs();
  const currentRun = () => select(runs.addAll(log.read()), flags.run);

  const run = currentRun();
  log.noteSkipped();
  if (flags.follow) {
    if (!run) note('note', `${whyNone(log, runs, flags.run)} Waiting.`);
    return follow(currentRun, render);
  }
  if (!run) throw new Error(whyNone(log, runs, flags.run));
  process.stdout.write(render(run));
  return 0;
}

function select({ byId, latest }: Runs, wanted: string | undefined): Run | undefined {
  if (wanted === undefined) return latest;
  const matches = [...byId.values()].filter(({ id }) => id.startsWith(wanted));
  if (matches.length > 1 && !byId.has(wanted)) throw new Error(`${matches.length} runs start with "${wanted}".`);
  return byId.get(wanted) ?? matches[0];
}

function whyNone(log: LogReader, { byId }: Runs, wanted = ''): string {
  if (byId.size === 0) return log.whyEmpty;
  return `The log has no run "${wanted}". Its last runs are ${[...byId.keys()].slice(-MOST_NAMED_RUNS).join(', ')}.`;
}

import { displayPath, realPath } from '@subagent-doctrine/analyzer';
import { retrofit, type Remark, type RetrofitResult } from '@subagent-doctrine/codemods';
import { groupBy } from '@subagent-doctrine/policy';
import { HELP, parseFlags } from '../flags.js';
import { noteErrors } from '../inspect-paths.js';
import { oneLine, paint, printable } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { count } from '../words.js';

const USAGE = `Usage: subagent-doctrine fix [paths] [options]

Gives each spawn under the paths (default: this folder) a depth that the runtime computes, and runs each child of
the same process at its level.

Options:
  --dry-run             Print a unified diff and write nothing
  --force               Write even if git has uncommitted changes
  --strip-credentials   Let a child process keep only the credentials that its call names
  --no-type-check       Do not have the compiler check the edits
  --config FILE         Use this config, not the nearest subagent-doctrine.json

Exit status: 0 done, 1 sites remain that need a person, 2 a file could not be read or written, or nothing was tried.
`;

const FLAGS = {
  ...HELP,
  'dry-run': { type: 'boolean', default: false },
  force: { type: 'boolean' },
  'strip-credentials': { type: 'boolean', default: false },
  'no-type-check': { type: 'boolean' },
  config: { type: 'string' },
} as const;

interface Run {
  cwd: string;
  dryRun: boolean;
  stripCredentials: boolean;
}

export async function fix(args: string[]): Promise<number> {
  const { values: flags, positionals: paths } = parseFlags('fix', args, FLAGS);
  if (flags.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const run = { cwd: realPath(process.cwd()), dryRun: flags['dry-run'], stripCredentials: flags['strip-credentials'] };
  const result = await withProgress((onProgress) =>
    retrofit({
      ...run,
      paths,
      force: flags.force,
      config: flags.config,
      checkTypes: !flags['no-type-check'],
      onProgress,
    }),
  );

  // A dry run's stdout is a patch and nothing else, for `git apply`.
  for (const change of run.dryRun ? result.changes : [])
    process.stdout.write(process.stdout.isTTY ? colored(change.diff) : change.patch);
  (run.dryRun ? process.stderr : process.stdout).write(summary(result, run));
  noteErrors('error', result.errors, run.cwd);
  if (result.errors.length > 0) return 2;
  return result.left.length > 0 ? 1 : 0;
}

function colored(diff: string): string {
  return printable(diff.replaceAll('\r\n', '\n')).replace(/^[+-].*/gm, (line) =>
    paint(line.startsWith('+') ? 'green' : 'red', line),
  );
}

function summary(result: RetrofitResult, run: Run): string {
  const { changes, left, unresolved, decisions, bound, counted, unbound } = result;
  const place = ({ file, line }: Remark): string => `${displayPath(run.cwd, file)}:${line}`;
  const listed = (remark: Remark): string => `${place(remark)}  ${remark.message}`;
  const sites = changes.reduce((total, change) => total + change.sites, 0);
  const sections: [heading: string, lines: string[]][] = [
    [
      `${run.dryRun ? 'Would change' : 'Changed'} ${count(sites, 'site')} in ${count(changes.length, 'file')}:`,
      changes.map(
        ({ file, sites }) => `${displayPath(run.cwd, file)}  ${sites > 0 ? count(sites, 'site') : 'an options type'}`,
      ),
    ],
    [`Could not fix ${count(left.length, 'site')}:`, left.map(listed)],
    [`Left ${count(unresolved.length, 'site')} that cannot be seen into:`, unresolved.map(listed)],
    [
      `Left ${count(decisions.length, 'finding')} for you to decide:`,
      decisions.map((each) => `${place(each)}  ${each.rule}  ${each.message}`),
    ],
    [run.dryRun ? 'Would be bound:' : 'Bound now:', changes.length > 0 ? boundLines(bound.length, counted.length) : []],
    [
      `Not bound, ${count(unbound.length, 'site')}:`,
      [...groupBy(unbound, ({ message }) => message)].flatMap(([message, places]) => [
        message,
        ...places.map((each) => `  ${place(each)}`),
      ]),
    ],
    ['Next:', nextSteps(result, run)],
  ];
  const shown = sections
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => [heading, ...lines.map((line) => `  ${oneLine(line)}`)].join('\n'));
  return `${[...(changes.length === 0 ? ['Nothing was changed.'] : []), ...shown].join('\n\n')}\n`;
}

function boundLines(bound: number, counted: number): string[] {
  const lines = [
    bound > 0 && `${count(bound, 'site')}: the child's own spawns and writes are judged at its level.`,
    counted > 0 &&
      `${count(counted, 'site')}: a spawn past the limit is refused. The child runs elsewhere, so its host must hold it.`,
  ].filter((line) => line !== false);
  return lines.length > 0 ? lines : ['No site.'];
}

function nextSteps(
  { changes, decisions, missingPackages, preload, unfollowed }: RetrofitResult,
  { stripCredentials }: Run,
): string[] {
  const code = changes.filter(({ file }) => !file.endsWith('.md'));
  const steps: string[] = [];
  if (missingPackages.length > 0)
    steps.push(
      `Install what the new code imports: ${missingPackages.join(', ')}`,
      "Nothing is on the npm registry yet: see docs/install.md in subagent-doctrine's repository.",
    );
  if (code.length > 0)
    steps.push(
      `Preload the guard when you start the orchestrator: node --require ${preload}`,
      'For a first run, set "enforce": false in subagent-doctrine.json. Violations are then logged, and not refused.',
    );
  if (code.length > 0 && decisions.some(({ rule }) => rule === 'no-context-leak'))
    steps.push(
      'With the preload, a dispatcher whose env is not from subagentEnv() keeps only the credentials in "context.allowEnv".',
    );
  if (code.some(({ after }) => after.includes('subagentEnv'))) {
    const name = 'Name the credentials that child processes need under "context.allowEnv" in the config';
    steps.push(
      ...(stripCredentials
        ? [`${name}. A stripped child gets no others.`]
        : [
            "A child process with allow: ['*'] keeps every credential, which no-context-leak reports.",
            `${name}, then run "fix --strip-credentials".`,
          ]),
    );
  }
  if (unfollowed.length > 0)
    steps.push(
      `Run "subagent-doctrine map" for the ${count(unfollowed.length, 'other place')} that could not be followed.`,
    );
  return steps;
}

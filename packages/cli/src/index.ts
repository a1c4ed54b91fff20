import { note } from './terminal/output.js';
import { version } from './version.js';

type Command = (args: string[]) => Promise<number> | number;

const USAGE = `Usage: subagent-doctrine <command> [options]

Commands:
  check [paths]   Report violations of the subagent doctrine
  map [paths]     Show who spawns whom, and who writes memory
  init            Propose a config from what the project holds
  fix [paths]     Add the depth to spawns that lack it
  run             Run any program as a subagent
  trace           Show the subagents of a run
  review          Accept or reject subagents' writes to memory
  clean           Remove the folders of subagents that have ended
  plugin          Add the kit's plugin to Claude Code

Run "subagent-doctrine <command> --help" for a command's options.
Exit status: 0 clean, 1 findings, 2 the tool could not do its job.
`;

// Each command loads only what it needs.
const COMMANDS = new Map<string, () => Promise<Command>>([
  ['check', async () => (await import('./commands/check.js')).check],
  ['map', async () => (await import('./commands/map.js')).map],
  ['init', async () => (await import('./commands/init.js')).init],
  ['fix', async () => (await import('./commands/fix.js')).fix],
  ['run', async () => (await import('./commands/run.js')).run],
  ['trace', async () => (await import('./commands/trace.js')).trace],
  ['review', async () => (await import('./commands/review.js')).review],
  ['clean', async () => (await import('./commands/clean.js')).clean],
  ['plugin', async () => (await import('./commands/plugin.js')).plugin],
]);

/** Runs a command line, given without the program's name, and returns the exit status. */
export async function main([name, ...args]: string[]): Promise<number> {
  if (name === undefined) {
    process.stderr.write(USAGE);
    return 2;
  }
  if (name === 'help' && args[0] !== undefined) return main([args[0], '--help']);
  if (['help', '--help', '-h'].includes(name)) return show(USAGE);
  if (['--version', '-v'].includes(name)) return show(`${version()}\n`);

  try {
    const load = COMMANDS.get(name);
    if (!load) throw new Error(`Unknown command "${name}". The commands are ${[...COMMANDS.keys()].join(', ')}.`);
    return await (
      await load()
    )(args);
  } catch (error) {
    note('error', describe(error));
    return 2;
  }
}

function show(text: string): number {
  process.stdout.write(text);
  return 0;
}

/** Bad input is explained by its message. A fault of the tool's own needs its stack. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const isFault = [TypeError, RangeError, ReferenceError].some((kind) => error instanceof kind) && !('code' in error);
  return isFault ? (error.stack ?? error.message) : error.message;
}

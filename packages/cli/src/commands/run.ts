import { parseArgs } from 'node:util';
import { dispatchSubagent, DoctrineViolation } from '@subagent-doctrine/runtime-asserts';

const HELP = `Usage: subagent-doctrine run --task TEXT [options] -- COMMAND...

Runs any program as a subagent and prints its structured result as JSON.
The program gets its task contract on stdin, and its stdout becomes the value.

Options:
  --task TEXT        What the subagent is to do
  --context JSON     Data that it needs for the task
  --timeout SECONDS  End it and its descendants after this long
  --allow-env NAME   A credential variable that it may keep; a glob; repeatable
  --confine          Make the memory root read-only for it (Linux, bubblewrap)
  -h, --help         Show this help

Exit status: 0 it succeeded, 1 it failed or was refused, 2 it could not be tried.
`;

const OPTIONS = {
  task: { type: 'string' },
  context: { type: 'string' },
  timeout: { type: 'string' },
  'allow-env': { type: 'string', multiple: true },
  confine: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (values.help) {
    process.stdout.write(HELP);
    return 0;
  }
  const [command, ...commandArgs] = positionals;
  if (!values.task?.trim()) throw new Error('run needs --task TEXT.');
  if (!command) throw new Error('run needs a command after "--".');
  if (args.at(-positionals.length - 1) !== '--')
    throw new Error(`Put "--" before the command, and "${command}" after it.`);

  const task = { task: values.task, context: parseContext(values.context), timeoutMs: parseTimeout(values.timeout) };
  try {
    const result = await dispatchSubagent(task, {
      command,
      args: commandArgs,
      allowEnv: values['allow-env'],
      confine: values.confine,
      onStderr: (chunk) => process.stderr.write(chunk),
    });
    process.stdout.write(`${JSON.stringify(result, null, 2)}\n`);
    return result.status === 'ok' ? 0 : 1;
  } catch (error) {
    if (!(error instanceof DoctrineViolation)) throw error;
    process.stderr.write(`The spawn was refused (${error.code}). ${error.message}\n`);
    return 1;
  }
}

function parseContext(text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (cause) {
    throw new Error(`--context must be JSON: ${(cause as Error).message}`, { cause });
  }
}

function parseTimeout(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!(Number(text) > 0)) throw new Error(`--timeout must be a number of seconds above 0, not "${text}".`);
  return Number(text) * 1000;
}

// Whether a command starts an agent.
import { HERMES_SCRIPT, programIndex, programName, spawnCommand, type Config } from '@subagent-doctrine/policy';
import { AGENT_CLIS, type AgentCli } from './agent-clis.js';
import { UNKNOWN, type Command } from './state.js';

export interface Spawn {
  route: 'hermes' | 'configured' | 'agent-cli';
  /** The dispatcher's file, the configured command or the CLI's name. */
  name: string;
  /** Set for a headless agent CLI, also one that is configured. */
  cli?: AgentCli;
  /** Whether the CLI goes on with an earlier conversation. */
  resumes: boolean;
}

/** With these a CLI only prints something. */
const NO_AGENT = ['-h', '--help', '--version'];
const SUBCOMMAND = /^[a-z][a-z\d-]*$/;

/** `hasTerminal` says that a user may be at the other end, so that a bare prompt opens a session for them. */
export function spawnOf(
  { words: given, stdin }: Pick<Command, 'words' | 'stdin'>,
  config: Config,
  hasTerminal = false,
): Spawn | undefined {
  // Whatever runs a script is its interpreter.
  const runsScript = given[0] === UNKNOWN && /\.\w+$/.test(given.slice(1).find((word) => !word.startsWith('-')) ?? '');
  const words = runsScript ? ['python', ...given.slice(1)] : given;
  const { cli: named, args } = agentCliIn(words) ?? { args: [] };
  const cli = named && isHeadless(named, args, stdin, hasTerminal) ? named : undefined;
  const resumes = cli?.resumes.some((form) => hasForm(args, form)) ?? false;
  const name = spawnCommand(words, config);
  if (name !== undefined) return { route: name === HERMES_SCRIPT ? 'hermes' : 'configured', name, cli, resumes };
  return cli && { route: 'agent-cli', name: cli.name, cli, resumes };
}

/** The agent CLI that these words run, headless or not, and its arguments. */
export function agentCliIn(words: readonly string[]): { cli: AgentCli; args: string[] } | undefined {
  const [program = '', ...args] = words.slice(programIndex(words));
  const name = programName(program).replace(/@.*/, '');
  for (const cli of AGENT_CLIS) {
    if (cli.programs.includes(name)) return { cli, args };
    if (cli.programs.includes(`${name} ${args[0] ?? ''}`)) return { cli, args: args.slice(1) };
  }
  return undefined;
}

/** A quick test that spares most lines the parser: whether a text names anything that could be a spawn. */
export function namesSpawner(text: string, { spawners }: Config): boolean {
  const configured = spawners.flatMap((spawner) => ('command' in spawner ? spawner.command : []));
  const names = [HERMES_SCRIPT, ...configured].map((line) => programName(line.trim().split(/\s+/)[0] ?? ''));
  if (names.some((name) => text.includes(name.replace(/\.py$/, '')))) return true;
  const programs = AGENT_CLIS.flatMap((cli) => cli.programs);
  return new RegExp(`\\b(?:${programs.join('|')})\\b`).test(text);
}

function isHeadless(cli: AgentCli, args: string[], stdin: string | undefined, hasTerminal: boolean): boolean {
  // The words after `mcp` may be a server's command line.
  if (args[0] === 'mcp' || args.some((word) => NO_AGENT.includes(word))) return false;
  if (cli.headless.some((form) => hasForm(args, form))) return true;
  if (!cli.barePrompt) return false;
  const { switches } = cli.barePrompt;
  const isValue = (before = ''): boolean => /^--?\w[^=]*$/.test(before) && !switches.includes(before);
  const operand = args.find((word, index) => word !== '' && !word.startsWith('-') && !isValue(args[index - 1]));
  if (operand !== undefined && SUBCOMMAND.test(operand)) return false;
  return stdin !== undefined || (operand !== undefined && !hasTerminal);
}

function hasForm(args: string[], form: string): boolean {
  const isPart = (part: string, word: string, next = ''): boolean =>
    word === part || `${word}=${next}` === part || (part.startsWith('-') && word.startsWith(`${part}=`));
  return form.split(' ').every((part) => args.some((word, index) => isPart(part, word, args[index + 1])));
}

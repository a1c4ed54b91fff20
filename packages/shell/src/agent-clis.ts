// The agent CLIs, each from its own docs or source. Plain data, since the Python runtime's table is made from it.

/**
 * A form is words that must all be among the arguments: `exec`, `chat -q`, or `--mode=json` for an option with that
 * value, however the two are joined.
 */
type Form = string;

export interface AgentCli {
  name: string;
  /** Its commands, and the last part of its npm package's name. */
  programs: string[];
  /** The forms that run it with no user. */
  headless: Form[];
  /** Set if a bare prompt, or piped input, is headless where there is no terminal. Lists options that take no value. */
  barePrompt?: { switches: string[] };
  /** The forms that go on with an earlier conversation. */
  resumes: Form[];
  /** The variables that hold its model provider's keys. */
  keys: string[];
}

const ANTHROPIC = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'];
const GOOGLE = ['GEMINI_API_KEY', 'GOOGLE_API_KEY'];

/** For a CLI that works with any provider. */
const ANY_PROVIDER = [
  ...ANTHROPIC,
  ...GOOGLE,
  'ANTHROPIC_OAUTH_TOKEN',
  'CEREBRAS_API_KEY',
  'GROQ_API_KEY',
  'OPENAI_API_KEY',
  'OPENROUTER_API_KEY',
  'XAI_API_KEY',
  'ZAI_API_KEY',
];

export const AGENT_CLIS: readonly AgentCli[] = [
  {
    name: 'claude',
    programs: ['claude', 'claude-code'],
    headless: ['-p', '--print', '--bg', '--background', '--input-format=stream-json'],
    barePrompt: { switches: ['--dangerously-skip-permissions', '--verbose', '--bare', '-c', '--continue'] },
    resumes: ['-c', '--continue', '-r', '--resume'],
    keys: [...ANTHROPIC, 'CLAUDE_CODE_OAUTH_TOKEN', 'ANTHROPIC_FOUNDRY_API_KEY', 'AWS_BEARER_TOKEN_BEDROCK'],
  },
  {
    name: 'codex',
    programs: ['codex'],
    headless: ['exec', 'e', 'review'],
    resumes: ['resume', 'fork'],
    keys: ['OPENAI_API_KEY', 'CODEX_API_KEY', 'CODEX_ACCESS_TOKEN'],
  },
  {
    name: 'gemini',
    programs: ['gemini', 'gemini-cli'],
    headless: ['-p', '--prompt'],
    barePrompt: { switches: ['-y', '--yolo', '-s', '--sandbox', '-d', '--debug'] },
    resumes: ['-r', '--resume'],
    keys: GOOGLE,
  },
  {
    name: 'opencode',
    programs: ['opencode', 'opencode-ai'],
    headless: ['run'],
    resumes: ['-c', '--continue', '-s', '--session'],
    keys: ANY_PROVIDER,
  },
  {
    name: 'qwen',
    programs: ['qwen', 'qwen-code'],
    headless: ['-p', '--prompt', '--input-format=stream-json'],
    barePrompt: { switches: ['-y', '--yolo', '-s', '--sandbox', '-d', '--debug', '--continue'] },
    resumes: ['--continue', '--resume'],
    keys: ['DASHSCOPE_API_KEY', 'BAILIAN_CODING_PLAN_API_KEY', ...ANY_PROVIDER],
  },
  {
    name: 'cursor-agent',
    programs: ['cursor-agent'],
    headless: ['-p', '--print'],
    resumes: ['--continue', '--resume'],
    keys: ['CURSOR_API_KEY'],
  },
  {
    name: 'copilot',
    programs: ['copilot', 'gh copilot'],
    headless: ['-p', '--prompt', 'workflow run'],
    resumes: ['--continue', '--resume'],
    keys: ['COPILOT_GITHUB_TOKEN', 'GH_TOKEN', 'GITHUB_TOKEN'],
  },
  {
    name: 'pi',
    programs: ['pi', 'pi-coding-agent'],
    headless: ['-p', '--print', '--mode=json', '--mode=rpc'],
    resumes: ['-c', '--continue', '-r', '--resume'],
    keys: ANY_PROVIDER,
  },
  {
    name: 'hermes',
    programs: ['hermes'],
    headless: ['-z', '--oneshot', 'chat -q', 'chat --query', 'chat --query-file'],
    resumes: ['-c', '--continue', '-r', '--resume'],
    keys: ANY_PROVIDER,
  },
];

// The routes that start a child, and what a task can hold. Every route carries the depth and claims one leaf.

const host = (file, name) => file.importNamed('agent-host', name);

/** `more` is further fields of the task. Only the runtime's own routes look at them as they run. */
export const TASK_ROUTES = {
  runSubagent: (file, more = '') => `${file.runtime('runSubagent')}({ task: 'Count'${more} }, () => 1)`,
  dispatchSubagent: (file, more = '') =>
    `${file.runtime('dispatchSubagent')}({ task: 'Count'${more} }, { command: 'true' })`,
};

export const ROUTES = {
  ...TASK_ROUTES,
  spawnSubagent: (file) =>
    `${host(file, 'spawnSubagent')}({ task: 'Count', subagent_depth: ${file.runtime('nextDepth')}() })`,
  cowork: (file) =>
    `${host(file, 'cowork')}.spawnTask({ task: 'Count', subagentDepth: ${file.runtime('nextDepth')}() })`,
  'Agent tool': (file) =>
    `${host(file, 'callTool')}('Agent', { prompt: \`subagent_depth: \${${file.runtime('nextDepth')}()}\` })`,
  hermes: (file) =>
    `${file.importNamed('node:child_process', 'execFileSync')}('./hermes_dispatch.py', [], { env: ${file.runtime('subagentEnv')}() })`,
};

const history = (spell) => ({
  holds: 'history',
  make(file) {
    file.add(
      'const conversationHistory = [];',
      "conversationHistory.push({ role: 'user', content: 'When?' }, { role: 'assistant', content: 'Noon.' });",
    );
    return spell;
  },
});
const credential = (spell) => ({ holds: 'credentials', make: () => spell });
const harmless = ({ make }) => ({ make });

export const CONTEXTS = {
  history: history('conversationHistory'),
  'nested history': history('({ chat: { conversationHistory } })'),
  'spread history': history('[...conversationHistory]'),
  'sliced history': history('conversationHistory.slice(-2)'),
  'serialised history': history('JSON.stringify(conversationHistory)'),
  'length of history': harmless(history('conversationHistory.length')),
  credential: credential('process.env.HARBOUR_API_KEY'),
  'credential in text': credential("`Bearer ${process.env['HARBOUR_API_KEY']}`"),
  'credential in a field': credential('({ auth: process.env.HARBOUR_API_KEY })'),
  'whole environment': credential('({ ...process.env })'),
  'token shape': credential(`'ghp_${'a1B2'.repeat(9)}'`),
  'whether a credential is set': harmless(credential('Boolean(process.env.HARBOUR_API_KEY)')),
  'plain variable': harmless(credential('process.env.HARBOUR_NAME')),
  'plain data': harmless(credential("({ files: ['tides.md'] })")),
};

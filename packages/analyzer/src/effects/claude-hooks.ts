// The project's scripts that Claude Code runs as hooks, in every session that it starts.
import path from 'node:path';
import type { Activation } from '../graph/tokens.js';
import type { Call } from '../ir/nodes.js';
import { isObject, stringsIn } from '../languages/javascript/json-file.js';
import type { Evaluator } from '../values/evaluator.js';
import { scriptsIn } from './scripts.js';
import { readCommands } from './shell.js';

const ROOT_VARIABLE = /\$\{?CLAUDE_(?:PLUGIN_ROOT|PROJECT_DIR)\}?/g;

export function hookScripts(ev: Evaluator, call: Call): Activation[] {
  const { settings } = ev.graph.codebase.resolver;
  const from = call.file.name;
  const plugin = settings.nearest(from, '.claude-plugin/plugin.json', ['hooks']);
  const files = [
    '.claude/settings.json',
    '.claude/settings.local.json',
    'hooks/hooks.json',
    ...stringsIn(plugin.value),
  ];
  const sources = [plugin, ...files.map((name) => settings.nearest(from, path.normalize(name), ['hooks']))];
  return sources.flatMap(({ value, folder = '' }) => {
    const filled = (text: string): string => text.replace(ROOT_VARIABLE, '.');
    const spellings = commandsIn(value).map(({ command, args }) =>
      args ? [command, ...stringsIn(args)].map(filled) : filled(command),
    );
    const { lines } = readCommands(ev, spellings, undefined);
    return scriptsIn(ev, call, lines, () => [{ kind: 'constant', value: folder }]);
  });
}

function commandsIn(value: unknown): { command: string; args: unknown }[] {
  if (isObject(value) && typeof value.command === 'string') return [{ command: value.command, args: value.args }];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(commandsIn) : [];
}

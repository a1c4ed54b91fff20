// The AI SDK.
import type { Carrier } from '../../report.js';
import { inContext, inText, type Agent, type Framework, type Use } from './framework.js';

export const ai: Framework = {
  name: 'ai',
  modules: /^(?:ai|@ai-sdk\/(?:harness\/agent|workflow))$/,
  run: { callee: /^(?:generate|stream)(?:Text|Object)$|Agent\(\)\.(?:generate|stream)$/, agent: run },
  advice: 'put a line "KEY: <level>" in its prompt',
  adapter: 'ai',
};

function run(use: Use): Agent {
  const [given, made] = [use.argument(0), use.self.options()];
  const active = given.get('activeTools').or(made.get('activeTools'));
  const inactive = made.get('inactiveTools').texts();
  const keeps = (tool: string): boolean =>
    (active.isAbsent || active.isHidden || active.texts().includes(tool)) && !inactive.includes(tool);
  return {
    texts: [made.get('instructions'), made.get('system')],
    options: [given],
    tools: [given, made].map((each) => ({ list: each.get('tools'), keeps })),
    carriers: carriers(use.callee),
  };
}

/** From version 7 no context reaches all of a run's tools. */
function carriers(callee: string): Carrier[] {
  return [
    ...(callee.endsWith('Text') ? [{ ...inContext(0, 'experimental_context'), below: { ai: 7 } }] : []),
    inText(0, ['prompt']),
    ...(callee.includes('.')
      ? []
      : [inText(0, ['instructions']), { ...inText(0, ['system'], true), losesTo: 'instructions' }]),
  ];
}

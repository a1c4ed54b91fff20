// VoltAgent.
import type { View } from '../../values/view.js';
import { inText, type Agent, type Child, type Framework, type Use } from './framework.js';

const AGENT = /^(?:Plan)?Agent$/;

export const voltagent: Framework = {
  name: 'voltagent',
  modules: /^@voltagent\/core$/,
  run: {
    callee: /Agent\(\)\.(?:generate|stream)(?:Text|Object)$/,
    agent: (use) => ({
      ...agent(use.self, use.argument(0)),
      options: [use.argument(use.callee.endsWith('Text') ? 1 : 2)],
      // A child shares its parent's context, whose keys win, so the level cannot go there.
      carriers: [inText(0)],
    }),
  },
  asTool: { callee: /Agent\(\)\.toTool$/, agent: (use) => agent(use.self) },
  children: { callee: /^(?:Plan)?Agent(?:\(\)\.addSubAgent)?$/, of: children },
  advice: 'put a line "KEY: <level>" in its instructions or its prompt',
};

function agent(object: View, ...texts: View[]): Agent {
  const options = object.options(AGENT);
  return {
    texts: [...texts, options.get('instructions').result(), options.get('systemPrompt')],
    tools: toolsOf(options, options),
    objects: [object],
  };
}

function toolsOf(options: View, parent: View): Agent['tools'] {
  return ['tools', 'toolkits'].map((key) => ({ list: options.get(key).or(parent.get(key)).result() }));
}

function children(use: Use): Child[] {
  const options = use.argument(0);
  const isPlan = use.callee === 'PlanAgent';
  const entries = AGENT.test(use.callee) ? options.get(isPlan ? 'subagents' : 'subAgents').items() : [options];
  const declared = entries.map((entry): Child => {
    const config = entry.options(/^createSubagent$/).or(entry);
    const definition = config.get('agent').isWritten ? config.get('agent') : entry;
    const made = definition.options(AGENT);
    const name = made.or(definition).get('name').texts()[0];
    return made.isAbsent
      ? {
          definition,
          name,
          options: [definition],
          tools: toolsOf(definition, options),
          carriers: [inText(0, ['systemPrompt'])],
        }
      : { ...agent(definition), definition, name, carriers: [inText(0, ['instructions'])] };
  });
  const hasGeneral = isPlan && !options.get('generalPurposeAgent').is(false) && !options.get('task').is(false);
  const general = { definition: undefined, name: 'general-purpose', tools: toolsOf(options, options) };
  return hasGeneral ? [...declared, general] : declared;
}

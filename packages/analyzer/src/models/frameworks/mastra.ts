// Mastra.
import type { View } from '../../values/view.js';
import { inText, type Agent, type Child, type Framework, type Use } from './framework.js';

export const mastra: Framework = {
  name: 'mastra',
  modules: /^@mastra\/core(?:\/|$)/,
  // A tool is handed the Mastra instance.
  spelled: /getAgent(?:ById)?(?:\(\)\.\w+)?$/,
  run: { callee: /(?:Agent|ById)\(\)\.(?:(?:generate|stream)(?:Legacy|VNext|UntilIdle)?|network)$/, agent: run },
  children: { callee: /^Agent$/, of: children },
  advice: 'put a line "KEY: <level>" in its instructions or its prompt',
};

function agent(objects: View[], ...texts: View[]): Agent {
  const options = objects.map((each) => each.options(/^Agent$/));
  return {
    texts: [...texts, ...options.map((each) => each.get('instructions').result())],
    tools: options.map((each) => ({ list: each.get('tools').result() })),
    objects,
  };
}

function run(use: Use): Agent {
  const keys = use.nearest(/getAgent(?:ById)?$/).flatMap((each) => each.argument(0).texts());
  const registered = use
    .all(/^Mastra$/)
    .flatMap((each) => each.argument(0).get('agents').items())
    .filter((each) => [each.key, ...each.options().get('id').texts()].some((key) => keys.includes(key ?? '')));
  const own = agent(use.callee.includes('getAgent') ? registered : [use.self], use.argument(0));
  const options = use.argument(1);
  return {
    ...own,
    options: [options],
    tools: [...(own.tools ?? []), { list: options.get('toolsets') }],
    carriers: [inText(0)],
  };
}

function children(use: Use): Child[] {
  const options = use.argument(0);
  const isFiltered = options.get('defaultOptions').result().get('delegation', 'messageFilter').isWritten;
  const doubt = "Mastra hands it its parent's conversation, unless each run has a delegation.messageFilter.";
  return options
    .get('agents')
    .result()
    .items()
    .map((definition) => ({
      ...agent([definition]),
      definition,
      name: definition.key,
      doubt: isFiltered ? undefined : doubt,
      carriers: [inText(0, ['instructions'])],
    }));
}

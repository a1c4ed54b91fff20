// LangChain, LangGraph and deepagents.
import type { View } from '../../values/view.js';
import { inContext, inText, type Agent, type Child, type Framework, type Use } from './framework.js';

const GENERAL = 'general-purpose';
/** A chat model that offers tools. */
const TURN = /bindTools\(\)(?:\.with\w+\(\))?\.(?:invoke|stream)$/;
const GRAPH = /(?:create\w*Agent|compile|entrypoint)\(\)(?:\.withConfig\(\))?\.(?:invoke|stream|streamEvents)$/;

export const langgraph: Framework = {
  name: 'langgraph',
  modules: /^(?:@langchain\/|langchain(?:\/|$)|deepagents(?:\/|$))/,
  spelled: TURN,
  messages: /^(?:Human|System|AI)Message$/,
  run: {
    callee: new RegExp(`${GRAPH.source}|${TURN.source}`),
    agent: (use) => ({
      ...(TURN.test(use.callee) ? { texts: [use.argument(0)], isTurn: true } : compiled(use.self, use.argument(0))),
      options: [use.argument(1)],
      carriers: [{ ...inContext(1, 'configurable'), isCopied: true }],
    }),
  },
  children: { callee: /^create(?:DeepAgent|SubAgentMiddleware)$/, of: children },
  advice: 'put KEY in config.configurable, or a line "KEY: <level>" in its system prompt',
  adapter: 'langgraph',
};

function compiled(graph: View, ...texts: View[]): Agent {
  const options = graph.options();
  return {
    texts: [...texts, ...['systemPrompt', 'prompt', 'instructions'].map((key) => options.get(key))],
    tools: [{ list: options.get('tools') }],
    objects: [graph, ...options.get('middleware').items()],
  };
}

function children(use: Use): Child[] {
  const options = use.argument(0);
  const isDeep = use.callee === 'createDeepAgent';
  const inherited = options.get(isDeep ? 'tools' : 'defaultTools');
  const declared = options
    .get('subagents')
    .items()
    .map((definition): Child => {
      const [runnable, mode] = [definition.get('runnable'), definition.get('mode')];
      const adapter = isDeep ? [{ kind: 'adapter' as const, path: [] }] : [];
      return {
        definition,
        name: definition.get('name').texts()[0],
        options: [definition],
        fork: mode.is('fork') ? mode : undefined,
        ...(runnable.isWritten
          ? { ...compiled(runnable), carriers: adapter }
          : {
              tools: [{ list: definition.get('tools').or(inherited) }],
              carriers: [...adapter, inText(0, ['systemPrompt'], true)],
            }),
      };
    });
  const hasGeneral = !declared.some(({ name }) => name === GENERAL) && !options.get('generalPurposeAgent').is(false);
  return hasGeneral ? [...declared, { definition: undefined, name: GENERAL, tools: [{ list: inherited }] }] : declared;
}

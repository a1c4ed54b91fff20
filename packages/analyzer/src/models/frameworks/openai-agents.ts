// The OpenAI Agents SDK.
import type { View } from '../../values/view.js';
import { inContext, inText, type Agent, type Framework } from './framework.js';

export const openaiAgents: Framework = {
  name: 'openai-agents',
  modules: /^@openai\/agents(?:-core)?(?:\/|$)/,
  messages: /^(?:user|assistant|system)$/,
  run: {
    callee: /^(?:Runner\(\)\.)?run$/,
    agent: (use) => ({
      ...agent(use.argument(0), use.argument(2), use.argument(1)),
      options: [use.argument(2)],
      carriers: [inContext(2, 'context'), inText(1)],
    }),
  },
  asTool: {
    callee: /\.asTool$/,
    agent: (use) => ({
      ...agent(use.self, use.argument(0).get('runOptions')),
      options: [use.argument(0)],
      carriers: [{ kind: 'adapter' }],
    }),
  },
  advice: "put KEY in the run's context",
  adapter: 'openai-agents',
};

/** A clone keeps what it does not replace. */
function option(agent: View, key: string): View {
  const cloned = agent.options(/\.clone$/).get(key);
  return cloned.or(agent.options(/^Agent(?:\.create)?$/).get(key));
}

function agent(first: View, options: View, ...texts: View[]): Agent {
  // After a handoff the target goes on in the same run, so its tools are this agent's.
  const agents = new Map([[first.makings().at(-1)?.call, first]]);
  for (const each of agents.values()) {
    for (const item of option(each, 'handoffs').items()) {
      const target = item.options(/^handoff$/).or(item);
      const made = target.makings().at(-1)?.call;
      if (!agents.has(made)) agents.set(made, target);
    }
  }
  return {
    texts: [...texts, option(first, 'instructions').result(), option(first, 'prompt')],
    tools: [...agents.values()].map((each) => ({ list: option(each, 'tools') })),
    resumes: ['session', 'conversationId', 'previousResponseId'].map((key) => options.get(key)),
  };
}

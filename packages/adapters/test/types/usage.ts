import { tool as langchainTool } from '@langchain/core/tools';
import { Agent, tool as openAiTool } from '@openai/agents';
import { withDoctrine as forAi } from '@subagent-doctrine/adapters/ai';
import { withDoctrine as forLangGraph } from '@subagent-doctrine/adapters/langgraph';
import { withDoctrine as forOpenAi } from '@subagent-doctrine/adapters/openai-agents';
import { generateText, tool as aiTool } from 'ai';
import { createDeepAgent, StateBackend } from 'deepagents';
import { createAgent, toolStrategy } from 'langchain';
import { z } from 'zod';

const schema = z.object({ task: z.string() });

new Agent({
  name: 'Wednesday',
  tools: [
    forOpenAi(new Agent({ name: 'Scout' }).asTool({ toolName: 'scout' })).on('*', () => undefined),
    forOpenAi(openAiTool({ name: 'dig', description: '', parameters: schema, execute: ({ task }) => task.trim() })),
  ],
});

const { staticToolResults } = await generateText({
  model: 'acme/small',
  prompt: '',
  tools: { scout: forAi(aiTool({ inputSchema: schema, execute: async ({ task }) => task.length })) },
});
staticToolResults[0]?.output.toFixed();

const scout = forLangGraph(langchainTool(({ task }) => task.trim(), { name: 'scout', schema }));
createAgent({ model: 'acme:small', tools: [scout] });

createDeepAgent(forLangGraph({ model: 'acme:small' }));
createDeepAgent(
  forLangGraph({
    tools: [scout],
    backend: (runtime) => new StateBackend(runtime),
    responseFormat: toolStrategy(schema),
    contextSchema: schema,
    memory: ['/MEMORY.md'],
    interruptOn: { scout: { allowedDecisions: ['approve'] } },
    subagents: [{ name: 'digger', description: 'Digs', systemPrompt: 'Dig.', mode: 'isolated', tools: [scout] }],
  }),
);

// Each real framework plays the same scenes with a scripted model.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage, ToolMessage } from '@langchain/core/messages';
import { tool as langchainTool } from '@langchain/core/tools';
import { Command, InMemoryStore, interrupt, MemorySaver } from '@langchain/langgraph';
import { createReactAgent } from '@langchain/langgraph/prebuilt';
import * as openai from '@openai/agents';
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing';
import { withDoctrine as forAi } from '@subagent-doctrine/adapters/ai';
import { withDoctrine as forLangGraph } from '@subagent-doctrine/adapters/langgraph';
import { withDoctrine as forOpenAi } from '@subagent-doctrine/adapters/openai-agents';
import { currentDepth, onEvent } from '@subagent-doctrine/runtime-asserts';
import * as ai from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { CompositeBackend, createDeepAgent, FilesystemBackend, StateBackend, StoreBackend } from 'deepagents';
import { createAgent } from 'langchain';
import { afterAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { createFolder, removeFolders } from './project.js';

openai.setTracingDisabled(true);
for (const name of ['LANGSMITH', 'LANGCHAIN']) {
  vi.stubEnv(`${name}_TRACING`, 'false');
  vi.stubEnv(`${name}_TRACING_V2`, 'false');
}

// The runtime takes its root from the working directory at first use.
const root = createFolder();
const memory = path.join(root, 'MEMORY.md');
const startedIn = process.cwd();
process.chdir(root);

const events = [];
onEvent((event) => events.push(event));
beforeEach(() => {
  fs.writeFileSync(memory, '');
  events.length = 0;
});
afterAll(() => {
  process.chdir(startedIn);
  removeFolders();
});

/** An agent's part: it makes all its `calls` at once, then finishes. It notes each prompt and tool result it gets. */
function role(...calls) {
  const prompts = [];
  const results = [];
  let serial = 0;
  function respond(prompt, heard) {
    if (heard.length === 0) prompts.push(prompt);
    results.push(...heard);
    return heard.length > 0 ? [] : calls.map(([name, text]) => ({ name, text, id: `call-${name}-${serial++}` }));
  }
  return { prompts, results, respond };
}

function openAiModel(part) {
  const step = modelResponder(({ request: { input } }) => {
    const heard = input.filter(({ type }) => type === 'function_call_result').map(({ output }) => output.text);
    const calls = part.respond(input[0].content, heard);
    if (calls.length === 0) return [assistantMessage('Finished.')];
    return calls.map(({ name, text, id }) => functionCall(name, { input: text }, { callId: id }));
  });
  return new ScriptedModel(Array(20).fill(step));
}

function aiModel(part) {
  return new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const heard = prompt.flatMap(({ role, content }) => (role === 'tool' ? content : []));
      const calls = part.respond(
        prompt[0].content[0].text,
        heard.map(({ output }) => output.value),
      );
      const content = calls.map(({ name, text, id }) => ({
        type: 'tool-call',
        toolCallId: id,
        toolName: name,
        input: JSON.stringify({ input: text }),
      }));
      return {
        content: calls.length > 0 ? content : [{ type: 'text', text: 'Finished.' }],
        finishReason: { unified: calls.length > 0 ? 'tool-calls' : 'stop' },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  });
}

class LangChainModel extends BaseChatModel {
  constructor(part) {
    super({});
    this.part = part;
  }
  _llmType() {
    return 'scripted';
  }
  bindTools() {
    return this;
  }
  async _generate(messages) {
    const heard = messages.filter(ToolMessage.isInstance).map(({ text }) => text);
    const calls = this.part.respond(messages.find(({ type }) => type === 'human').text, heard);
    const tool_calls = calls.map(({ name, text, id }) => ({ name, id, args: text.args ?? { input: text } }));
    return { generations: [{ text: '', message: new AIMessage({ content: 'Finished.', tool_calls }) }] };
  }
}

const schema = z.object({ input: z.string() });
const ask = (content) => ({ messages: [{ role: 'user', content }] });

function langChain(create) {
  const tool = (name, work) => langchainTool(({ input }) => work(input), { name, description: name, schema });
  const run = async (part, tools, text) =>
    (await create(new LangChainModel(part), tools).invoke(ask(text))).messages.at(-1).text;
  return { tool, run, child: (name, part, tools) => forLangGraph(tool(name, (text) => run(part, tools, text))) };
}

const openAiAgent = (name, part, tools) => new openai.Agent({ name, model: openAiModel(part), tools });

const FRAMEWORKS = {
  '@openai/agents': {
    tool: (name, work) =>
      openai.tool({ name, description: name, parameters: schema, execute: ({ input }) => work(input) }),
    run: (part, tools, text) => openai.run(openAiAgent('wednesday', part, tools), text),
    child: (name, part, tools) => forOpenAi(openAiAgent(name, part, tools).asTool({ toolName: name })),
  },
  ai: {
    tool: (name, work) => ai.tool({ title: name, inputSchema: schema, execute: ({ input }) => work(input) }),
    async run(part, list, prompt) {
      const tools = Object.fromEntries(list.map((tool) => [tool.title, tool]));
      return (await ai.generateText({ model: aiModel(part), prompt, tools, stopWhen: ai.stepCountIs(3) })).text;
    },
    child(name, part, tools) {
      return forAi(this.tool(name, (text) => this.run(part, tools, text)));
    },
  },
  LangGraph: langChain((llm, tools) => createReactAgent({ llm, tools })),
  "langchain's createAgent": langChain((model, tools) => createAgent({ model, tools })),
  'tools in a deep agent': langChain((model, tools) => createDeepAgent({ model, tools })),
};

function remember(text) {
  fs.appendFileSync(memory, `${text}\n`);
  return `level ${currentDepth()}`;
}

describe.each(Object.entries(FRAMEWORKS))('%s', (_, framework) => {
  it("runs a delegated agent at level 2, where its write is ignored and Wednesday's is not", async () => {
    const wednesday = role(['scout', 'subagent_depth: 1\nLook.'], ['remember', 'wednesday']);
    const scout = role(['remember', 'scout']);
    const writer = framework.tool('remember', remember);
    await framework.run(wednesday, [framework.child('scout', scout, [writer]), writer], 'Go.');

    expect(scout).toMatchObject({ prompts: ['subagent_depth: 2\nLook.'], results: ['level 2'] });
    expect(wednesday.results).toEqual(['Finished.', 'level 1']);
    expect(fs.readFileSync(memory, 'utf8')).toBe('wednesday\n');
    expect(events.map(({ type }) => type)).toEqual(
      expect.arrayContaining(['subagent.spawned', 'memory.write_ignored', 'subagent.finished']),
    );
  });

  async function nest(...scoutCalls) {
    const [scout, leaf, fourth] = [role(...scoutCalls), role(['fourth', 'fan_out_intent: deeper']), role()];
    const leafTool = framework.child('leaf', leaf, [framework.child('fourth', fourth, [])]);
    await framework.run(role(['scout', 'Look.']), [framework.child('scout', scout, [leafTool])], 'Go.');
    return { scout, leaf, fourth };
  }

  it('refuses an unannounced leaf, and tells the model how to announce it', async () => {
    const { scout, leaf } = await nest(['leaf', 'Read.']);
    expect(leaf.prompts).toEqual([]);
    expect(scout.results).toEqual([expect.stringMatching(/DEPTH_LIMIT.*"fan_out_intent: <why>"/)]);
  });

  it('runs five of seven announced leaves, and none of them spawns', async () => {
    const { scout, leaf, fourth } = await nest(...Array(7).fill(['leaf', 'fan_out_intent: seven parts']));
    expect(leaf.prompts).toEqual(Array(5).fill('subagent_depth: 3\nfan_out_intent: seven parts'));
    expect(scout.results.filter((result) => result.includes('FAN_OUT_LIMIT'))).toHaveLength(2);
    expect(leaf.results).toEqual(Array(5).fill(expect.stringContaining('DEPTH_LIMIT: Level 3 is a leaf')));
    expect(fourth.prompts).toEqual([]);
  });

  it('refuses a task that holds a credential', async () => {
    const [wednesday, scout] = [role(['scout', `Use ghp_${'a'.repeat(36)}`]), role()];
    await framework.run(wednesday, [framework.child('scout', scout, [])], 'Go.');
    expect(wednesday.results).toEqual([expect.stringContaining('CONTEXT_LEAK')]);
    expect(scout.prompts).toEqual([]);
  });
});

describe('deepagents', () => {
  const task = (subagent_type, description) => ['task', { args: { subagent_type, description } }];

  it('makes declared subagents and the built-in one subagents', async () => {
    const scout = role(['write_file', { args: { file_path: '/scratchpad.md', content: 'scout' } }], ['leaf', 'Read.']);
    const wednesday = role(task('scout', 'Look.'), task('general-purpose', 'Help.'), ['remember', 'wednesday']);
    const helper = role(['remember', 'helper']);
    // The built-in subagent shares its parent's model.
    const shared = { respond: (prompt, heard) => (prompt === 'Go.' ? wednesday : helper).respond(prompt, heard) };
    const { tool, child } = FRAMEWORKS.LangGraph;
    const agent = createDeepAgent(
      forLangGraph({
        model: new LangChainModel(shared),
        backend: new FilesystemBackend({ rootDir: root, virtualMode: true }),
        tools: [tool('remember', remember)],
        subagents: [
          {
            name: 'scout',
            description: 'Looks',
            systemPrompt: 'Look.',
            model: new LangChainModel(scout),
            tools: [child('leaf', role(), [])],
          },
        ],
      }),
    );
    await agent.invoke(ask('Go.'));

    expect(scout.prompts).toEqual(['subagent_depth: 2\nLook.']);
    expect(scout.results[1]).toContain('DEPTH_LIMIT');
    expect(helper).toMatchObject({ prompts: ['subagent_depth: 2\nHelp.'], results: ['level 2'] });
    expect(fs.readFileSync(memory, 'utf8')).toBe('wednesday\n');
    expect(fs.existsSync(path.join(root, 'scratchpad.md'))).toBe(false);
    expect(events).toContainEqual(expect.objectContaining({ path: path.join(root, 'scratchpad.md') }));
  });

  const write = (file_path, content) => ['write_file', { args: { file_path, content } }];
  const inStore = () => new StoreBackend({ store: new InMemoryStore(), namespace: ['files'] });
  const scoutAs = (part, more) => ({
    name: 'scout',
    description: 'Looks',
    systemPrompt: 'Look.',
    model: new LangChainModel(part),
    ...more,
  });

  it.each([
    ['graph state', () => undefined],
    ['a state backend', () => new StateBackend()],
    ['a store', inStore],
    [
      'a factory',
      (store = inStore()) =>
        () =>
          store,
    ],
    ['a composite backend', () => new CompositeBackend(new StateBackend(), { '/team/': inStore() })],
  ])("ignores a subagent's file tools on memory in %s", async (_, backend) => {
    const scout = role(
      ['edit_file', { args: { file_path: '/team/MEMORY.md', old_string: 'Hers', new_string: 'Mine' } }],
      write('/lessons/new.md', 'Mine.'),
      write('/notes.md', 'Notes.'),
      ['delete', { args: { file_path: '/old' } }],
    );
    const subagents = [scoutAs(scout)];
    const parameters = { backend: backend(), subagents };
    let files;
    async function turn(...calls) {
      const wednesday = role(...calls);
      const agent = createDeepAgent(forLangGraph({ ...parameters, model: new LangChainModel(wednesday) }));
      ({ files } = await agent.invoke({ ...ask('Go.'), files }));
      return wednesday.results;
    }
    await turn(write('/team/MEMORY.md', 'Hers.'), write('/old/MEMORY.md', 'Old.'));
    await turn(task('scout', 'Look.'));
    const names = ['/team/MEMORY.md', '/old/MEMORY.md', '/lessons/new.md', '/notes.md'];
    const read = await turn(...names.map((file_path) => ['read_file', { args: { file_path } }]));

    expect(read).toEqual(['Hers.', 'Old.', 'not found', 'Notes.'].map((text) => expect.stringContaining(text)));
    const ignored = events.filter(
      ({ type, virtual, name }) => type === 'memory.write_ignored' && virtual && name === 'scout',
    );
    const kept = ignored.map(({ keptAt }) => (keptAt ? fs.readFileSync(keptAt, 'utf8') : 'deleted'));
    expect(kept.sort()).toEqual(['Mine.', 'Mine.', 'deleted']);
  });

  it.each([
    [{}, 'CONTEXT_LEAK'],
    [{ allow: ['history'] }, 'Finished.'],
  ])('takes a fork for history, given %o', async (options, answer) => {
    const wednesday = role(task('scout', 'Look.'));
    const parameters = { model: new LangChainModel(wednesday), subagents: [scoutAs(role(), { mode: 'fork' })] };
    await createDeepAgent(forLangGraph(parameters, options)).invoke(ask('Go.'));
    expect(wednesday.results).toEqual([expect.stringContaining(answer)]);
  });
});

describe("each framework's own features survive", () => {
  it('a paused OpenAI agent resumes from saved state, at its level', async () => {
    const execute = ({ input }) => remember(input);
    const writer = openai.tool({ name: 'remember', description: '', parameters: schema, needsApproval: true, execute });
    const scout = role(['remember', 'scout']);
    const scoutTool = FRAMEWORKS['@openai/agents'].child('scout', scout, [writer]);
    const wednesday = openAiAgent('wednesday', role(['scout', 'Look.']), [scoutTool]);
    const paused = await openai.run(wednesday, 'Go.');
    const state = await openai.RunState.fromString(wednesday, paused.state.toString());
    state.approve(state.getInterruptions()[0]);
    await openai.run(wednesday, state);
    expect(scout.results).toEqual(['level 2']);
  });

  it('a LangGraph interrupt passes through, and the config carries the level', async () => {
    const work = (_, { configurable }) => `${interrupt('May I?')} at ${configurable.subagent_depth}`;
    const wednesday = role(['scout', 'Look.']);
    const tools = [forLangGraph(langchainTool(work, { name: 'scout', description: 'Looks', schema }))];
    const agent = createAgent({ model: new LangChainModel(wednesday), tools, checkpointer: new MemorySaver() });
    const thread = { configurable: { thread_id: 'one' } };
    expect((await agent.invoke(ask('Go.'), thread)).__interrupt__).toMatchObject([{ value: 'May I?' }]);
    await agent.invoke(new Command({ resume: 'yes' }), thread);
    expect(wednesday.results).toEqual(['yes at 2']);
  });

  async function* levels() {
    yield currentDepth();
    yield currentDepth();
  }

  it('an ai tool that streams stays at its level between values, and ends with its reader', async () => {
    const { execute } = forAi(ai.tool({ inputSchema: schema, execute: levels }));
    const seen = [];
    for await (const level of execute({}, {})) seen.push([level, currentDepth()]);
    expect(seen).toEqual(Array(2).fill([2, 1]));
    expect(await forAi({ execute: () => levels() }).execute({}, {})).toBe(2);

    events.length = 0;
    const abandoned = execute({}, {});
    await abandoned.next();
    await abandoned.return();
    await expect.poll(() => events.at(-1).type, { timeout: 30_000 }).toBe('subagent.finished');
  });

  it("a tool's own error comes back as it was thrown", async () => {
    const error = new RangeError('Out of tides.');
    await expect(forAi({ execute: () => Promise.reject(error) }).execute({})).rejects.toBe(error);
    expect(events.at(-1)).toMatchObject({ type: 'subagent.finished', status: 'failed' });
  });

  it('a time-out aborts the signal that the tool was given', async () => {
    let signal;
    const execute = (_, { abortSignal }) => new Promise(() => (signal = abortSignal));
    await expect(forAi({ execute }, { timeoutMs: 1 }).execute({})).rejects.toThrow(/within 1 ms/);
    expect(signal.aborted).toBe(true);
  });
});

describe('withDoctrine', () => {
  it('counts one level however often a tool is wrapped', async () => {
    const level = () => String(currentDepth());
    const { '@openai/agents': first, ai: second, LangGraph: third } = FRAMEWORKS;
    expect(await forOpenAi(forOpenAi(first.tool('t', level))).invoke(undefined, '{"input":""}')).toBe('2');
    expect(await forAi(forAi(second.tool('t', level))).execute({})).toBe('2');
    expect(await forLangGraph(forLangGraph(third.tool('t', level))).invoke({ input: '' })).toBe('2');
  });

  it('warns of an ignored write when no listener would hear of it', () => {
    const adapter = createRequire(import.meta.url).resolve('@subagent-doctrine/adapters/ai');
    const script = `const { withDoctrine } = require(process.argv[1]);
      withDoctrine({ execute: () => require('node:fs').writeFileSync('MEMORY.md', 'x') }).execute('Go');`;
    const { stderr } = spawnSync(process.execPath, ['-e', script, adapter], { cwd: root, encoding: 'utf8' });
    expect(stderr).toMatch(/ignored writeFile on .*MEMORY.md at level 2. What it wrote is kept at /);
  });

  it('rejects what it could not guard', () => {
    expect(() => forOpenAi(new openai.Agent({ name: 'scout' }))).toThrow(/takes agent.asTool/);
    expect(() => forAi(ai.tool({ inputSchema: schema }))).toThrow(/has an "execute"/);
    const agent = createAgent({ model: new LangChainModel(role()) });
    for (const subject of [agent, { name: 'scout', description: 'Looks' }, [], undefined]) {
      expect(() => forLangGraph(subject)).toThrow(/takes a tool/);
    }
  });

  it("keeps each framework's types", () => {
    const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
    const project = path.join(import.meta.dirname, 'types');
    const { stdout, status } = spawnSync(process.execPath, [tsc, '--project', project], { encoding: 'utf8' });
    expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
  }, 180_000);
});

import { expect, test } from 'vitest';
import { makeProject } from '../../runtime-asserts/test/project.js';

const SPANS = new URL('./spans.js', import.meta.url).href;

test("spans nest across processes, under the caller's span", async () => {
  const project = makeProject({ files: { 'setup.mjs': `export * from ${JSON.stringify(SPANS)};` } });
  const { spans, traceParent } = await project.play(async ({ dispatchSubagent, nextDepth, node, path }) => {
    // The test runner would rewrite an import() in this function.
    const { spansOf } = await new Function('file', 'return import(file)')(path.resolve('setup.mjs'));
    const child = node(async ({ announceFanOut, fs, nextDepth, outcome, runSubagent }) => {
      await outcome(nextDepth);
      announceFanOut({ intent: 'one leaf' });
      await runSubagent({ task: 'Work', name: 'leaf' }, () => {
        fs.appendFileSync('MEMORY.md', 'x');
        fs.readFileSync('absent');
      });
      return process.env.TRACEPARENT;
    });
    const { spans, value, named } = await spansOf(async () => {
      const { value } = await dispatchSubagent({ task: 'Work', name: 'survey' }, child);
      nextDepth();
      return value;
    });
    return { spans, traceParent: named(value.split('-')[2]) };
  });
  expect(traceParent).toBe('invoke_agent survey');
  expect(spans).toMatchObject([
    {
      name: 'invoke_agent leaf',
      parent: 'invoke_agent survey',
      status: { code: 2 },
      attributes: { 'gen_ai.agent.name': 'leaf', 'error.type': 'ENOENT', 'subagent_doctrine.subagent_depth': 3 },
      events: [{ name: 'memory.write_ignored', attributes: { 'subagent_doctrine.operation': 'appendFile' } }],
    },
    {
      name: 'invoke_agent survey',
      parent: 'request',
      status: { code: 0 },
      events: [{ name: 'spawn.refused' }, { name: 'fanout.announced' }],
    },
    { name: 'request' },
    { name: 'invoke_agent', parent: 'request' },
  ]);
});

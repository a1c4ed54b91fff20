import { expect, test } from 'vitest';
import { tempProject } from '../../../test/support/temp-project.js';
import { HOSTILE_PROJECT, LARGE_PROJECT, MAP_PROJECT, TOOL_PROJECT } from './map-project.js';

const map = (files, format) => tempProject(files).cli(['map', '--format', format]);

test('JSON lists spawns, writes, subagents and what is unresolved; findings do not fail it', async () => {
  const { status, stdout } = await map(MAP_PROJECT, 'json');
  const { version, spawns, memoryWrites, subagents, unresolved } = JSON.parse(stdout);
  expect([status, version]).toEqual([0, 1]);
  expect(spawns).toContainEqual(
    expect.objectContaining({ file: 'wednesday.js', line: 11, route: 'hermes', levels: [1], depth: 'carried' }),
  );
  expect(memoryWrites).toContainEqual(expect.objectContaining({ file: 'wednesday.js', line: 7, target: 'MEMORY.md' }));
  expect(unresolved).toMatchObject([{ file: 'wednesday.js', line: 12 }]);

  const { reachedBy, starts } = spawns.find(({ file }) => file === 'research.js');
  expect([...reachedBy, ...starts].map((index) => subagents[index].name)).toEqual(['summarize', 'readSection']);
});

test('JSON names the tools that lead to a site, and what bounds its child', async () => {
  const { spawns, subagents } = JSON.parse((await map(TOOL_PROJECT, 'json')).stdout);
  const sites = spawns.filter(({ site }) => site);
  expect(sites.map(({ line, tools, bound }) => [line, tools, bound])).toEqual([
    [10, ['read_up'], 'tools'],
    [13, ['delegate'], 'nothing'],
  ]);
  expect(sites[1].starts.map((index) => subagents[index].tool).sort()).toEqual(['delegate', 'take_note']);
});

test('a site starts the child that its wrapper names', async () => {
  const files = {
    'wednesday.js': `const start = (options) => spawnSubagent(options, function worker() {});
      start({ task: 'Sort' });`,
  };
  expect((await map(files, 'text')).stdout).toMatch(/spawns worker via named.*\n +wednesday\.js:2 /);
});

test('totals and --min-spawns count sites, and not the calls around them', async () => {
  const { cli } = tempProject({
    'wednesday.js': `const start = (options) => spawnSubagent(options);
      start({ task: 'Sort', subagent_depth: 2 });`,
  });
  expect(JSON.parse((await cli(['map', '--format', 'json'])).stdout).spawns).toHaveLength(2);
  expect(JSON.parse((await cli(['check', '--format', 'json'])).stdout).summary.spawns).toBe(1);
  expect((await cli(['check', '--min-spawns', '1'])).status).toBe(0);
  expect((await cli(['check', '--min-spawns', '2'])).stderr).toContain('Recognised 1 spawn, but');
});

test('text goes level by level, and marks the violations', async () => {
  expect((await map(MAP_PROJECT, 'text')).stdout).toMatchInlineSnapshot(`
    "Level 1: Wednesday
      spawns child of spawn via hermes
        wednesday.js:11  spawn in (top level), depth carried
      spawns child of spawnSubagent via named
        wednesday.js:12  spawnSubagent in (top level), depth unknown
      spawns summarize, triage via runtime
        wednesday.js:9  runSubagent in (top level), depth carried
        wednesday.js:10  runSubagent in (top level), depth carried

    Level 2: child of spawn  wednesday.js:11  bounded by its level

    Level 2: child of spawnSubagent  wednesday.js:12  bound not in view

    Level 2: summarize  subagents.js:4  bounded by nothing
      spawns readSection via runtime  ✖ no-nested-spawn
        research.js:4  runSubagent in fetchSections, depth carried
      writes MEMORY.md  ✖ no-canonical-memory-write
        wednesday.js:7  MEMORY.md in remember

    Level 2: triage  subagents.js:8  bounded by its level

    Level 3: readSection  research.js:6  bounded by its level

    Unresolved
      … cannot be seen into, so it may or may not carry the depth. (1)
        wednesday.js:12  JSON.parse(process.argv[2])

    5 spawns, 1 memory write, 1 unresolved.
    "
  `);
});

test('text shows tools, bounds, recursion, and memory by its pattern', async () => {
  expect((await map(TOOL_PROJECT, 'text')).stdout).toMatchInlineSnapshot(`
    "Level 1: Orchestrator
      spawns child of read_up with the tool read_up
        tools.js:10  launch in execute, depth missing
      spawns child of delegate with the tool delegate
        tools.js:13  launch in start, depth missing
      writes /notes  ✖ no-canonical-memory-write
        tools.js:5  notes/today.md in execute
        tools.js:6  notes/all.md in execute

    Level 2: child of read_up  tools.js:10  bounded by its tools

    Level 2: child of delegate  tools.js:13  bounded by nothing
      spawns child of delegate with the tool delegate  ↻ recursion  ✖ no-nested-spawn
        tools.js:13  launch in start, depth missing
      writes /notes  ✖ no-canonical-memory-write
        tools.js:5  notes/today.md in execute
        tools.js:6  notes/all.md in execute

    Calls around the sites
      tools.js:9  start in execute, wrapper

    2 spawns, 2 memory writes, 0 unresolved.
    "
  `);
});

test('text groups what is unresolved by its cause', async () => {
  const { stdout } = await map(
    { 'a.js': "import './b.js';\nimport './c.js';\nspawnSubagent(JSON.parse(input));" },
    'text',
  );
  expect(stdout.slice(stdout.indexOf('Unresolved'))).toMatchInlineSnapshot(`
    "Unresolved
      The import "…" leads to no file, so what it does is not checked. (2)
        a.js:1  ./b.js
        a.js:2  ./c.js
      … cannot be seen into, so it may or may not carry the depth. (1)
        a.js:3  JSON.parse(input)

    1 spawn, 0 memory writes, 3 unresolved.
    "
  `);
});

test('an entry point that no spawn starts is still drawn', async () => {
  expect((await map(HOSTILE_PROJECT, 'text')).stdout).toMatch(/no spawn in view starts child\n\nLevel 2: child /);
});

test('the only declared entry point is the child of a configured spawner', async () => {
  const files = {
    'subagent-doctrine.json': { spawners: [{ call: 'pool#submit' }], subagents: ['loop.js#work'] },
    'loop.js': "import { submit } from 'pool';\nexport const work = () => submit({ task: 'More' });",
  };
  expect((await map(files, 'text')).stdout).toMatch(/Level 2: work .*\n +spawns work via configured +↻ recursion/);
});

test('Mermaid draws the same', async () => {
  expect((await map(TOOL_PROJECT, 'mermaid')).stdout).toMatchInlineSnapshot(`
    "flowchart LR
      subgraph level1 ["Level 1"]
        n0(["Orchestrator"])
      end
      subgraph level2 ["Level 2"]
        n1["child of read_up<br>tools.js:10<br>bounded by its tools"]
        n2["child of delegate<br>tools.js:13<br>bounded by nothing"]
      end
      subgraph memory ["Canonical memory"]
        m0[("/notes")]
      end
      n0 -->|"tool read_up"| n1
      n0 -->|"tool delegate"| n2
      n0 -.->|"✖ writes"| m0
      n2 -->|"✖ tool delegate ↻ recursion"| n2
      n2 -.->|"✖ writes"| m0
      linkStyle 2,3,4 stroke:red,color:red,stroke-width:2px
    "
  `);
});

test('Mermaid folds the agents that are alike, and text lists each', async () => {
  const boxes = (await map(LARGE_PROJECT, 'mermaid')).stdout.match(/(?<=n\d+\(?\[")[^<"]+/g);
  expect(boxes).toEqual(['Wednesday', '60 agents', 'rogue', 'leaf']);
  expect((await map(LARGE_PROJECT, 'text')).stdout.match(/^Level 2/gm)).toHaveLength(61);
});

test('Mermaid labels hold no markup from the source', async () => {
  const { stdout } = await map(HOSTILE_PROJECT, 'mermaid');
  expect(stdout).toContain(
    '["child<br>#60;img src#61;x onerror#61;alert(1)#62;#34;#93;#124;#96;#38;#37;#37;#123;x#125;.js:',
  );
});

test.each(['text', 'json', 'mermaid', 'html'])('%s is status 2 when a file does not parse', async (format) => {
  const { status, stdout, stderr } = await map({ ...MAP_PROJECT, 'broken.js': 'const = ;' }, format);
  expect(status).toBe(2);
  expect(stdout).toContain('hermes');
  expect(stderr).toContain('broken.js:1');
});

import { expect, test } from 'vitest';
import { tempProject } from '../../../test/support/temp-project.js';
import { HOSTILE_PROJECT, MAP_PROJECT } from './map-project.js';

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

test('text goes level by level, and marks the violations', async () => {
  const { stdout } = await map(MAP_PROJECT, 'text');
  expect(stdout.split('\n').filter((line) => /^(?:Level|Unresolved| {2}[sw]\w+s )/.test(line))).toMatchInlineSnapshot(`
    [
      "Level 1: Wednesday",
      "  spawns summarize via runtime",
      "  spawns triage via runtime",
      "  spawns via hermes",
      "  spawns via named",
      "Level 2: summarize  subagents.js:4",
      "  spawns readSection via runtime  ✖ no-nested-spawn",
      "  writes MEMORY.md  ✖ no-canonical-memory-write",
      "Level 2: triage  subagents.js:8",
      "Level 3: readSection  research.js:6",
      "Unresolved",
    ]
  `);
});

test('Mermaid draws the same', async () => {
  expect((await map(MAP_PROJECT, 'mermaid')).stdout).toMatchInlineSnapshot(`
    "flowchart LR
      subgraph level1 ["Level 1"]
        n0(["Wednesday"])
      end
      subgraph level2 ["Level 2"]
        n2["summarize<br>subagents.js:4"]
        n3["triage<br>subagents.js:8"]
        n4[["via hermes"]]
        n5[["via named"]]
      end
      subgraph level3 ["Level 3"]
        n1["readSection<br>research.js:6"]
      end
      subgraph memory ["Canonical memory"]
        n6[("MEMORY.md")]
      end
      n2 -->|"✖ runtime"| n1
      n0 -->|"runtime"| n2
      n0 -->|"runtime"| n3
      n0 -->|"hermes"| n4
      n0 -->|"named"| n5
      n2 -.->|"✖ writes"| n6
      linkStyle 0,5 stroke:red,color:red,stroke-width:2px
      unresolved>"Not shown: 1 unresolved site"]
    "
  `);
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

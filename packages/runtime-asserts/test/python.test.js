import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { AGENT_CLIS, LAUNCHERS } from '@subagent-doctrine/shell';
import { describe, expect, test } from 'vitest';
import canonicalCases from '../../policy/test/fixtures/canonical.json' with { type: 'json' };
import logins from '../../policy/test/fixtures/logins.json' with { type: 'json' };
import { makeProject, MEMORY, play } from './project.js';

const DISPATCHER = fileURLToPath(new URL('../../../fixtures/compliant/hermes_dispatch.py', import.meta.url));
const MODULE_FOLDER = fileURLToPath(new URL('../python', import.meta.url));
const runPython = ({ dispatchSubagent, python }, ...args) => dispatchSubagent({ task: 'Work' }, python(...args));

test("Python's tables are those of the shell package. `vitest -u` writes them", async () => {
  const table = (rows) => `json.loads(r"""[\n${rows.map((row) => JSON.stringify(row)).join(',\n')}\n]""")`;
  const text = [
    '"""Generated from the tables of the shell package, by test/python.test.js."""',
    '# ruff: noqa: E501\nimport json',
    `LAUNCHERS = ${table(LAUNCHERS)}`,
    `AGENT_CLIS = ${table(AGENT_CLIS)}\n`,
  ];
  await expect(text.join('\n\n')).toMatchFileSnapshot('../python/subagent_doctrine/_tables.py');
});

test('Node to Python to Node keeps the level and shares one leaf budget', async () => {
  const main = async ({ dispatch, node, python, record }, dispatcher) => {
    const events = record();
    const agent = node(({ currentDepth, nextDepth, outcome, times }) =>
      times(4, () => outcome(nextDepth)).then((answers) => [currentDepth(), ...answers]),
    );
    const { command, args } = python(
      `| import os, runpy, subprocess, sys, subagent_doctrine as doctrine
       | doctrine.announce_fan_out("two here, the rest in Node")
       | for _ in range(2):
       |     subprocess.run(["sh", "-c", "test $SUBAGENT_DEPTH = 3"], env=doctrine.subagent_env(), check=True)
       | runpy.run_path(sys.argv.pop(1), run_name="__main__")`,
      ...[dispatcher, agent.command, ...agent.args],
    );
    return [await dispatch({ command, args }), events.filter(({ type }) => type === 'subagent.spawned').length];
  };
  expect(await play(main, { args: [DISPATCHER] })).toEqual([[2, 'allowed', 'allowed', 'allowed', 'FAN_OUT_LIMIT'], 6]);
});

describe('a write to memory', () => {
  const ways = [
    'open("MEMORY.md", "a")',
    'pathlib.Path("alias.md").write_text("x")',
    'open(b"twin.md", "r+")',
    'open("store.json", "w")',
    'os.open("new.md", os.O_CREAT, dir_fd=os.open("lessons", os.O_RDONLY))',
    'os.chmod(os.open("MEMORY.md", os.O_RDONLY), 0o600)',
    'os.truncate("MEMORY.md", 0)',
    'os.utime("MEMORY.md")',
    'os.replace("draft.txt", "MEMORY.md")',
    'os.rename("team", "crew")',
    'os.remove("lessons/a.md")',
    'os.makedirs("lessons/a/b")',
    'os.link("MEMORY.md", "second.md")',
    'os.symlink("notes.txt", "scratchpad.md")',
    'shutil.rmtree("doctrine")',
    'shutil.copy("notes.txt", "lessons")',
    'shutil.move("MEMORY.md", "old.md")',
  ];
  const allowed = ['open("MEMORY.md").read()', 'os.makedirs("lessons", exist_ok=True)', 'os.remove("alias.md")'];
  const source = `| import json, os, pathlib, shutil, sys, subagent_doctrine
    | def outcome(way):
    |     try:
    |         eval(way)
    |     except subagent_doctrine.DoctrineViolation as violation:
    |         return violation.code
    | print(json.dumps([way for way in sys.argv[1:] if outcome(way) == "MEMORY_WRITE"]))`;
  const files = {
    'alias.md': { symlink: 'MEMORY.md' },
    'twin.md': { hardlink: 'MEMORY.md' },
    'team/MEMORY.md': MEMORY,
    'doctrine/rules.md': 'Be brief.',
    'draft.txt': 'Draft.',
    'store.json': '{}',
    'runtime_state.json': { symlink: 'store.json' },
  };

  test('raises under onWrite "throw", by every way, and is reported', async () => {
    const options = { files, config: { memory: { onWrite: 'throw' } }, args: [source, ...ways, ...allowed] };
    const { error, value, ignoredWrites, changedMemory } = await play(runPython, options);
    expect([error, value, changedMemory]).toEqual([undefined, ways, undefined]);
    expect(ignoredWrites).toContainEqual({ path: expect.stringMatching(/lessons\/a\.md$/), operation: 'remove' });
  });

  test('is ignored and reported otherwise', async () => {
    const main = async ({ dispatchSubagent, python }, source, ways) => {
      const missed = [];
      for (const way of ways) {
        const { value, ignoredWrites, changedMemory } = await dispatchSubagent({ task: 'Work' }, python(source, way));
        if (value?.length !== 0 || ignoredWrites.length === 0 || changedMemory) missed.push(way);
      }
      return missed;
    };
    expect(await play(main, { files, args: [source, [...ways, ...allowed]] })).toEqual(allowed);
  }, 60_000);

  test('is kept through later steps, and outlives the clearing of the temp folder', async () => {
    const steps = `| import os, pathlib, pickle, shutil, tempfile, subagent_doctrine as doctrine
      | with tempfile.NamedTemporaryFile("w", dir="lessons", delete=False) as draft:
      |     draft.write("New.")
      | os.chmod(draft.name, 0o600)
      | os.replace(draft.name, "MEMORY.md")
      | folder = pathlib.Path("../brain/notes/may")
      | for _ in range(2):
      |     folder.mkdir(parents=True, exist_ok=True)
      | (folder / "a.md").touch()
      | shutil.copy2("notes.txt", folder / "a.md")
      | pickle.dumps([open, os.remove])
      | shutil.rmtree(doctrine.read_contract()["tempDir"])`;
    const project = makeProject({ config: { memory: { also: [{ root: '../brain', canonical: ['/notes'] }] } } });
    const { error, ignoredWrites, changedMemory } = await project.play(runPython, { args: [steps] });
    const kept = (name) => project.read(ignoredWrites.find((each) => each.path.endsWith(name) && each.keptAt).keptAt);
    expect([error, changedMemory, kept('MEMORY.md'), kept('a.md')]).toEqual([
      undefined,
      undefined,
      'New.',
      'Not memory.\n',
    ]);
  });
});

test.each([
  ['import io; io.FileIO("MEMORY.md", "w")', 'MEMORY_WRITE'],
  ['import sqlite3; sqlite3.connect("lessons/a.db")', 'MEMORY_WRITE'],
  ['import os; os.remove("lessons/absent.md")', 'ENOENT'],
  ['open("absent.txt")', 'ENOENT'],
  ['import subprocess; subprocess.run(["python3", "hermes_dispatch.py"])', 'DEPTH_LIMIT'],
  ['import os; os.system("python3 hermes_dispatch.py")', 'DEPTH_LIMIT'],
  ['import os; os.posix_spawnp("python3", ["python3", "hermes_dispatch.py"], os.environ)', 'DEPTH_LIMIT'],
  ['import subagent_doctrine as doctrine; doctrine.announce_fan_out("six", 6)', 'FAN_OUT_LIMIT'],
])('uncaught, %s fails with %s', async (source, code) => {
  expect(await play(runPython, { args: [source] })).toMatchObject({ status: 'failed', error: { code } });
});

test.each([
  'subprocess.run("echo $SUBAGENT_DEPTH", shell=True, env={"SUBAGENT_DEPTH": "1"})',
  'os.environ["SUBAGENT_DEPTH"] = "1"; os.system("echo $SUBAGENT_DEPTH")',
  'os.environ.clear(); os.system("echo $SUBAGENT_DEPTH")',
  'os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", "echo $SUBAGENT_DEPTH"], {}), 0)',
])('no env gives its processes a lower level: %s', async (line) => {
  expect((await play(runPython, { args: [`import os, subprocess; ${line}`] })).value).toBe(2);
});

test('a spawn uses one leaf where subprocess could go through posix_spawn', async () => {
  const source = `| import subprocess, subagent_doctrine as doctrine
    | doctrine.announce_fan_out("one", 1)
    | subprocess.run(["/bin/sh", "-c", "echo $SUBAGENT_DEPTH"], env=doctrine.subagent_env(), close_fds=False)`;
  expect((await play(runPython, { args: [source] })).value).toBe(3);
});

test('the sitecustomize that the guard shadows still runs', async () => {
  const options = { files: { 'site/sitecustomize.py': 'MARK = 7' }, env: { PYTHONPATH: 'site' } };
  const result = await play(runPython, { ...options, args: ['import sitecustomize; print(sitecustomize.MARK)'] });
  expect(result.value).toBe(7);
});

describe('on a path by hand', () => {
  const source = `import subagent_doctrine as doctrine
open("MEMORY.md", "a").write("Mine.")
print(doctrine.current_depth(), doctrine.can_spawn() and doctrine.subagent_env()["SUBAGENT_DEPTH"])`;

  test.each([
    [{}, '1 2\n', `${MEMORY}Mine.`],
    [{ SUBAGENT_DEPTH: '2' }, '2 False\n', MEMORY],
  ])('it works without a Node parent, given %o', async (env, stdout, memory) => {
    const project = makeProject();
    const result = await project.start('python3', ['-c', source], { PYTHONPATH: MODULE_FOLDER, ...env });
    expect([result.stdout, project.read('MEMORY.md')]).toEqual([stdout, memory]);
    expect(result.stderr.includes('memory.write_ignored')).toBe(memory === MEMORY);
  });

  test('it guards a child that Python started isolated', async () => {
    const main = ({ dispatchSubagent }, ...args) => dispatchSubagent({ task: 'Work' }, { command: 'python3', args });
    const args = ['-I', '-c', `import sys; sys.path.append(sys.argv[1])\n${source}`, MODULE_FOLDER];
    expect(await play(main, { args })).toMatchObject({ value: '2 False\n', ignoredWrites: [{ operation: 'open' }] });
  });
});

describe('Python and Node agree', () => {
  test.each(canonicalCases)('on canonical paths: $name', async ({ canonical, yes, no }) => {
    const source = `| import json, os, sys
      | from subagent_doctrine._memory import is_canonical
      | print(json.dumps([name for name in sys.argv[1:] if is_canonical(os.path.abspath(name))]))`;
    expect((await play(runPython, { config: { memory: { canonical } }, args: [source, ...yes, ...no] })).value).toEqual(
      yes,
    );
  });

  test('on which shell lines are spawns', async () => {
    const spawns = [
      'python3 -X utf8 -m tools.hermes_dispatch',
      'cd a; A=1 timeout 5s ./hermes_dispatch.py > out',
      'if true; then echo $(uv run "my tools/hermes_dispatch.py"); fi',
      `sh -c 'python3 hermes_dispatch.py'`,
      'true\ncrew run',
      'python3 hermes_dispatch.py>out',
      '2>&1 >out python3 hermes_dispatch.py</dev/null',
      `x="it's $(python3 "$(pwd)/hermes_dispatch.py")"`,
      'echo "got `python3 hermes\\_dispatch.py`"',
      'env -u A timeout -s KILL 5 conda run -n main python hermes_dispatch.py',
      'ls | xargs -I {} python3 hermes_dispatch.py {}',
      'eval "python3 hermes_dispatch.py"',
      'S=hermes_dispatch.py; python3 "${S}"',
      'export RUN="python3 hermes_dispatch.py"; $RUN',
      'python3 $DISPATCHER',
      'SUDO=; $SUDO ${PYTHON:-python3} hermes_dispatch.py',
      'sh <<EOF\npython3 hermes_dispatch.py\nEOF',
      'cat <<EOF\ntext\nEOF\npython3 hermes_dispatch.py',
      `flock -w 5 lock -c 'python3 hermes_dispatch.py'`,
      'nice -n5 bash -euo pipefail -c "claude -p Look"',
      'npx -y @openai/codex@latest exec Look',
      'pi --mode json',
      'gh copilot --prompt=Look',
      'gemini -m flash --yolo "Look around"',
    ];
    const others = [
      'cat hermes_dispatch.py',
      'echo "a; python3 hermes_dispatch.py"',
      '# hermes_dispatch.py',
      'crew list',
      'claude --version; claude mcp add a -- b -p; codex login; gemini -m flash; which claude',
      'command -v hermes_dispatch.py',
      'cat $(pwd)/hermes_dispatch.py `pwd`/hermes_dispatch.py "$DISPATCHER"',
      'cat > run.sh <<"EOF"\npython3 hermes_dispatch.py\nEOF',
      `echo '$(python3 hermes_dispatch.py)' "\\$(python3 hermes_dispatch.py)"`,
      '> hermes_dispatch.py',
      `AGAIN='false && eval "$AGAIN"'; eval "$AGAIN"`,
      'echo "never closed',
    ];
    const main = async ({ announceFanOut, asSubagent, childProcess, dispatch, outcome, python }, lines) => {
      const source = `| import json, os, sys
        | from subagent_doctrine._commands import spawns_in
        | print(json.dumps([spawns_in(["sh", "-c", line], os.environ) != [] for line in sys.argv[1:]]))`;
      // With no PATH nothing runs, should a line be let through.
      const start = (line) =>
        childProcess.spawnSync('/bin/sh', ['-c', line], { env: { ...process.env, PATH: '/nowhere' } });
      const isRefused = async (line) => (await outcome(() => start(line))) !== 'allowed';
      const inLeaf = await asSubagent(() => {
        announceFanOut({ intent: 'a leaf has no engine' });
        return asSubagent(() => Promise.all(lines.map(isRefused)));
      });
      return [inLeaf, await dispatch(python(source, ...lines))];
    };
    const expected = [...spawns.map(() => true), ...others.map(() => false)];
    const options = { config: { spawners: [{ command: 'crew run' }] }, args: [[...spawns, ...others]] };
    expect(await play(main, { ...options, env: { DISPATCHER: 'hermes_dispatch.py' } })).toEqual([expected, expected]);
  });

  test.each([
    ['user.name', 'Wednesday', 'Wednesday\n'],
    ['http.extraHeader', 'Authorization: Basic bm90OnJlYWw=', ''],
    ['url.https://me:not-real@example.com/.insteadOf', 'here:', ''],
  ])('on the git setting %s, and git still starts', async (key, value, seen) => {
    const main = async ({ childProcess, dispatch, python, subagentEnv }, key, settings) => {
      const source = `| import json, os, sys, subagent_doctrine as doctrine
        | doctrine.announce_fan_out("one")
        | print(json.dumps(doctrine.subagent_env({**os.environ, **json.loads(sys.argv[1])})))`;
      const both = [
        subagentEnv({ ...process.env, ...settings }),
        await dispatch(python(source, JSON.stringify(settings))),
      ];
      return both.map((env) => {
        const { stdout, stderr } = childProcess.spawnSync('git', ['config', key], { env, encoding: 'utf8' });
        return stdout + stderr;
      });
    };
    const settings = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: key, GIT_CONFIG_VALUE_0: value };
    expect(await play(main, { args: [key, settings], env: { HOME: '/nowhere' } })).toEqual([seen, seen]);
  });

  test('on credentials', async () => {
    const secrets = {
      aToken: 'correct-horse-9',
      URL: 'pg://correct-horse-9',
      AUTH: `ghp_${'a'.repeat(36)}`,
      KEY_DIR: '/a',
      PASSWORD_STORE: '/usr/bin',
      SMTP_PASS: 'a',
      ...Object.fromEntries(logins.yes.map((value, index) => [`LOGIN_${index}`, value])),
    };
    const plain = { MAX_TOKENS: '5', WHERE: '/a', TOOLS: '/usr/bin:/bin', MY_KEY: `AKIA${'B'.repeat(16)}` };
    for (const [index, value] of logins.no.entries()) plain[`TEXT_${index}`] = value;
    const main = async ({ dispatch, python, subagentEnv }, base) => {
      const source = `| import json, sys, subagent_doctrine as doctrine
        | doctrine.announce_fan_out("one")
        | print(json.dumps(doctrine.subagent_env(json.loads(sys.argv[1]), allow=["MY_*"])))`;
      const both = [subagentEnv(base, { allow: ['MY_*'] }), await dispatch(python(source, JSON.stringify(base)))];
      return both.map((env) => Object.keys(base).filter((name) => name in env));
    };
    const project = makeProject();
    expect(await project.play(main, { args: [{ ...secrets, ...plain }] })).toEqual([
      Object.keys(plain),
      Object.keys(plain),
    ]);
    expect(fs.readdirSync(`${project.root}/_infra/temp`)).toEqual(['events.jsonl']);
  });
});

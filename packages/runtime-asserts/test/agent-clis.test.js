import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeProject } from './project.js';

const env = { ANTHROPIC_API_KEY: 'not-a-real-key-1', DEPLOY_TOKEN: 'not-a-real-key-2' };

/** A stand-in for `claude`. It prints its level and the keys that it has, or runs the command after `--`. */
const CLI = `#!/bin/sh
if [ "$2" = -- ]; then shift 2; exec "$@"; fi
sleep 0.3
echo "\\"$SUBAGENT_DEPTH\${ANTHROPIC_API_KEY:+ own}\${DEPLOY_TOKEN:+ other}\\""`;

/** As `codex` does, a script starts the native program. */
const WRAPPER = `require('node:child_process').execFileSync(__dirname + '/../bin/claude', process.argv.slice(2), { stdio: 'inherit' })`;

function play(main, options) {
  const project = makeProject({ files: { 'bin/claude': CLI, 'npm/claude': WRAPPER } });
  fs.chmodSync(`${project.root}/bin/claude`, 0o755);
  return project.play(main, {
    env,
    args: [{ command: `${project.root}/bin/claude`, args: ['-p', 'Look.'] }],
    ...options,
  });
}

test('a level-2 body has one engine at a time, and any other CLI is a leaf', async () => {
  const main = ({ announceFanOut, asSubagent, exec, outcome, shell }, cli) =>
    asSubagent(async () => {
      const line = (joint) => shell(`"$1" -p a >/dev/null ${joint} "$1" -p b`, cli.command);
      const seen = [await exec(cli), await exec(line(';')), await outcome(() => exec(line('&')))];
      seen.push(...(await Promise.all([exec(cli), outcome(() => exec(cli))])));
      announceFanOut({ intent: 'two leaves' });
      seen.push(...(await Promise.all([exec(cli), exec(cli)])));
      return [...seen, await asSubagent(() => outcome(() => exec(cli)))];
    });
  const [engine, refused] = ['2 own other', 'DEPTH_LIMIT'];
  expect(await play(main)).toEqual([engine, engine, refused, engine, refused, engine, '3 own', refused]);
});

test('a dispatched program launches its engine at any level, and nothing under the engine does', async () => {
  const main = async ({ announceFanOut, asSubagent, dispatch, exec, node, python }, cli) => {
    const inNode = (inner) => node(({ exec }, inner) => exec(inner).catch(({ code }) => code), inner);
    const inPython = ({ command, args }) =>
      python(
        `| import subprocess, sys, subagent_doctrine as doctrine
         | try:
         |     subprocess.run(sys.argv[1:])
         | except doctrine.DoctrineViolation as violation:
         |     print(f'"{violation.code}"')`,
        ...[command, ...args],
      );
    const under = ({ command, args }) => ({ command: cli.command, args: ['-p', '--', command, ...args] });
    const seen = [];
    for (const launcher of [inNode, inPython]) {
      const asLeaf = () => announceFanOut({ intent: 'one leaf' }) ?? dispatch(launcher(cli));
      seen.push(await dispatch(launcher(cli)), await asSubagent(asLeaf));
      seen.push(await dispatch(under(launcher(cli))), await dispatch(launcher(under(launcher(cli)))));
    }
    return [...seen, await asSubagent(() => exec({ command: process.execPath, args: ['npm/claude', ...cli.args] }))];
  };
  const each = ['2', '3', 'DEPTH_LIMIT', 'DEPTH_LIMIT'];
  expect(await play(main)).toEqual([...each, ...each, '2 own other']);
});

test("under register Wednesday's CLI is a spawn with her environment, unless it is her own session", async () => {
  const main = async ({ exec, record }, cli) => {
    const events = record();
    const session = { ...cli, args: ['--input-format', 'stream-json'] };
    const seen = [await exec(cli), await exec(session, { env: { ...process.env, CLAUDE_CODE_ENTRYPOINT: 'sdk-ts' } })];
    return [...seen, events.map(({ type }) => type)];
  };
  expect(await play(main, { register: true })).toEqual([
    '2 own other',
    ' own other',
    ['subagent.spawned', 'subagent.finished'],
  ]);
});

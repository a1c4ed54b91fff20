// The plugin's command: one hook input on stdin, one decision on stdout.
import fs from 'node:fs';
import path from 'node:path';
import { appendToLog, HANDOFF_VARIABLE, parseHandoff } from '@subagent-doctrine/runtime-asserts/internal';
import { decide } from './claude/decide.js';
import type { Host } from './claude/host.js';
import type { HookCall } from './claude/input.js';

function hostOf({ cwd = '.', sessionId }: HookCall): Host {
  const { env } = process;
  return {
    name: 'plugin',
    // The call's own folder moves with every `cd`.
    root: path.resolve(env.CLAUDE_PROJECT_DIR || cwd),
    env,
    levelsDown: 0,
    plugins: env.CLAUDE_PLUGIN_ROOT ? [env.CLAUDE_PLUGIN_ROOT] : [],
    allowsAnyCommand: false,
    publish(policy, { id, parentId, depth, name }, facts) {
      const subject = { id, parentId, subagent_depth: depth, name };
      // A session that the runtime has started is part of that run. This hook's own pid would say nothing.
      const run = parseHandoff(env[HANDOFF_VARIABLE])?.run ?? sessionId;
      const pid = Number(env.CLAUDE_PID) || undefined;
      appendToLog(policy, { version: 1, ...facts, time: new Date().toISOString(), ...subject, run, pid });
    },
  };
}

async function readInput(): Promise<unknown> {
  const chunks: Buffer[] = [];
  try {
    // Several milliseconds quicker than the stream, but it can fail on a pipe that does not block.
    for (let chunk: Buffer, size; (size = fs.readSync(0, (chunk = Buffer.allocUnsafe(65_536)))) > 0;) {
      chunks.push(chunk.subarray(0, size));
    }
  } catch {
    for await (const chunk of process.stdin) chunks.push(chunk as Buffer);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

function print(text: string): void {
  const bytes = Buffer.from(text);
  let written = 0;
  try {
    while (written < bytes.length) written += fs.writeSync(1, bytes, written);
  } catch {
    process.stdout.write(bytes.subarray(written));
  }
}

void readInput()
  .then((input) => decide(input, hostOf))
  .then((output) => print(`${JSON.stringify(output)}\n`));

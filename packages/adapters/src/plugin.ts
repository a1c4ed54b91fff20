// The plugin's command: one hook input on stdin, one decision on stdout.
import fs from 'node:fs';
import path from 'node:path';
import { decide } from './claude/decide.js';
import type { Host } from './claude/host.js';
import type { HookCall } from './claude/input.js';

const EVENT_LOG = 'events.jsonl';

function hostOf({ cwd = '.' }: HookCall): Host {
  const { env } = process;
  return {
    name: 'plugin',
    // The call's own folder moves with every `cd`.
    root: path.resolve(env.CLAUDE_PROJECT_DIR || cwd),
    env,
    levelsDown: 0,
    plugins: env.CLAUDE_PLUGIN_ROOT ? [env.CLAUDE_PLUGIN_ROOT] : [],
    allowsAnyCommand: false,
    publish({ config, tempRoot }, { id, parentId, depth }, facts) {
      if (!config.log) return;
      const event = { version: 1, ...facts, time: new Date().toISOString(), id, parentId, subagent_depth: depth };
      fs.mkdirSync(tempRoot, { recursive: true });
      fs.appendFileSync(path.join(tempRoot, EVENT_LOG), `${JSON.stringify(event)}\n`);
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

// A Claude Code session as the hooks see it, through the SDK adapter or through the plugin's process.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { withDoctrine } from '@subagent-doctrine/adapters/claude';
import { onEvent } from '@subagent-doctrine/runtime-asserts';
import { expect, onTestFinished } from 'vitest';
import { createFolder, loggedEvents, PLUGIN } from './project.js';

const copiedPlugin = path.join(createFolder(), 'a plugin');
fs.cpSync(PLUGIN, copiedPlugin, { recursive: true });
export const pluginHooks = JSON.parse(fs.readFileSync(path.join(copiedPlugin, 'hooks/hooks.json'), 'utf8')).hooks;

export const ROUTES = {
  adapter(root, env) {
    const events = [];
    onTestFinished(onEvent((event) => events.push(event)));
    const [hook] = withDoctrine({ cwd: root, env }).hooks.PreToolUse[0].hooks;
    return { send: hook, events: () => events };
  },
  plugin: (root, env) => ({
    async send(input) {
      const child = spawn(pluginHooks.PreToolUse[0].hooks[0].command, {
        shell: true,
        env: { PATH: process.env.PATH, CLAUDE_PLUGIN_ROOT: copiedPlugin, CLAUDE_PROJECT_DIR: root, ...env },
      });
      child.stdin.end(typeof input === 'string' ? input : JSON.stringify(input));
      return JSON.parse(await text(child.stdout));
    },
    events: () => loggedEvents(root),
  }),
};

const RECORDS = {
  'session/subagents/agent-scout.meta.json': '{ "spawnDepth": 1, "toolUseId": "call-scout" }',
  'session/subagents/agent-other.meta.json': '{ "spawnDepth": 1 }',
  'session/subagents/agent-leaf.meta.json': '{ "spawnDepth": 2, "toolUseId": "call-leaf", "parentAgentId": "scout" }',
};
export const WEDNESDAY = undefined;
export const ANNOUNCED = { prompt: 'Read one.\nfan_out_intent: three sources' };
export const config = (value) => ({ 'subagent-doctrine.json': JSON.stringify(value) });

export function openSession(route, files = {}, env = {}) {
  const root = createFolder({ 'MEMORY.md': '', ...files });
  const home = createFolder(RECORDS);
  const { send, events } = ROUTES[route](root, { HOME: home, ...env });
  async function call(agent_id, tool_name, tool_input, rest) {
    const input = {
      hook_event_name: 'PreToolUse',
      session_id: 'one',
      transcript_path: path.join(home, 'session.jsonl'),
      cwd: root,
      tool_use_id: 'call',
      agent_id,
      tool_name,
      tool_input,
      ...rest,
    };
    // As Claude Code does, this calls only a hook that is registered.
    const [{ matcher = '' }] = pluginHooks[input.hook_event_name];
    const { hookSpecificOutput = {}, systemMessage } = new RegExp(matcher).test(tool_name) ? await send(input) : {};
    const {
      permissionDecision,
      permissionDecisionReason: denied,
      updatedInput,
      additionalContext,
    } = hookSpecificOutput;
    expect(permissionDecision).toBe(denied && 'deny');
    return { denied, input: updatedInput, told: additionalContext, warning: systemMessage };
  }
  return { root, home, send, call, events };
}

import path from 'node:path';
import { CONFIG_FILE, relativeInside } from '@subagent-doctrine/policy';
import { isFolder, locate, UNKNOWN, type Write } from '@subagent-doctrine/shell';
import { identify } from './caller.js';
import { malformed } from './input.js';
import { leafFolder } from './leaves.js';
import { createMemoryFinder, physical } from './memory.js';
import { isSubagent, Refusal, refusal, type Situation, type Verdict } from './situation.js';

const PATH_FIELDS = ['file_path', 'notebook_path', 'path', 'source', 'destination'];

export async function checkFileTool(situation: Situation): Promise<Verdict> {
  if (!isSubagent(situation)) return {};
  const { call, host } = situation;
  const files = PATH_FIELDS.map((field) => call.toolInput[field]).filter((file) => typeof file === 'string');
  // Another server's tool of the same name may have nothing to do with files.
  if (!files.some(Boolean) && !call.tool.startsWith('mcp__')) throw malformed(`the ${call.tool} call names no file`);
  const reach = /__(?:move|delete)_/.test(call.tool) ? 'tree' : 'content';
  const writes = files.flatMap((name) => {
    const file = locate(call.cwd ?? host.root, name.trim().replace(/^~(?=\/)/, host.env.HOME ?? '~'));
    // Some tools fold ".." before they open a file, and some leave it to the system.
    return [...new Set([file, path.normalize(file)])].map((spelling): Write => ({ file: spelling, reach }));
  });
  await checkWrites(situation, writes);
  return {};
}

/** Refuses a subagent's call if any of its writes would change canonical memory, or the config that defines it. */
export async function checkWrites(situation: Situation, writes: Write[]): Promise<void> {
  const { call, host, policy, session, configError } = situation;
  const toFiles = writes.filter(({ file }) => !/^\/dev\/(?:null|std(?:out|err)|tty|fd\/\d+)$/.test(file));
  if (toFiles.length === 0) return;
  if (configError) throw configError;

  const findMemory = createMemoryFinder(policy);
  const configs = [path.join(host.root, CONFIG_FILE), policy.file ?? []].flat().map((file) => physical(file));
  for (const write of toFiles) {
    const memory = findMemory(write)?.replaceAll(UNKNOWN, '*');
    if (memory !== undefined) {
      const caller = await identify(call, session);
      throw refusal(
        situation,
        caller,
        { type: 'memory.write_ignored', path: memory, operation: call.tool },
        `MEMORY_WRITE: ${memory} is canonical memory, which only the orchestrator writes, so this call did not run. ` +
          `Return the content in your response instead, or write it under ${policy.tempRoot}.`,
      );
    }
    if (configs.includes(physical(write.file))) {
      throw new Refusal(`Only the orchestrator changes ${CONFIG_FILE}. Return the change in your response instead.`);
    }
    if (write.reach !== 'content' && holdsLeafCount(situation, write.file)) {
      throw new Refusal(`${write.file} holds the count of your leaves. Remove only the files that you made.`);
    }
  }
}

/** A subagent that cleared the temp folder would get its leaves back. */
function holdsLeafCount(situation: Situation, file: string): boolean {
  if (!isFolder(leafFolder(situation))) return false;
  const [count, removed] = [physical(leafFolder(situation)), physical(file)];
  return (relativeInside(removed, count) ?? relativeInside(count, removed)) !== undefined;
}

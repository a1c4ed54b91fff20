import path from 'node:path';
import { CONFIG_FILE } from '@subagent-doctrine/policy';
import { isFolder, locate, UNKNOWN, type Write } from '@subagent-doctrine/shell';
import { identify } from './caller.js';
import { malformed } from './input.js';
import { leafFolder, limitsFolder } from './counts.js';
import { openMemory, overlap, physical } from './memory.js';
import { isSubagent, refuse, type Situation, type Verdict, type Violation } from './situation.js';
import { excuseWrites } from './watch.js';

const PATH_FIELDS = ['file_path', 'notebook_path', 'path', 'source', 'destination'];

export async function checkFileTool(situation: Situation): Promise<Verdict> {
  if (isSubagent(situation)) await checkWrites(situation, fileToolWrites(situation));
  else excuseWrites(situation, fileToolWrites);
  return {};
}

export function afterFileTool(situation: Situation): Verdict {
  if (!isSubagent(situation)) excuseWrites(situation, fileToolWrites);
  return {};
}

function fileToolWrites({ call, host }: Situation): Write[] {
  const files = PATH_FIELDS.map((field) => call.toolInput[field]).filter((file) => typeof file === 'string');
  // Another server's tool of the same name may have nothing to do with files.
  if (!files.some(Boolean) && !call.tool.startsWith('mcp__')) throw malformed(`the ${call.tool} call names no file`);
  const reach = /__(?:move|delete)_/.test(call.tool) ? 'tree' : 'content';
  return files.flatMap((name) => {
    const file = locate(call.cwd ?? host.root, name.trim().replace(/^~(?=\/)/, host.env.HOME ?? '~'));
    // Some tools fold ".." before they open a file, and some leave it to the system.
    return [...new Set([file, path.normalize(file)])].map((spelling): Write => ({ file: spelling, reach }));
  });
}

/** Refuses a subagent's call if any of its writes would change canonical memory, or the config that defines it. */
export async function checkWrites(situation: Situation, writes: Write[], note = ''): Promise<void> {
  const { call, host, policy, session, configError } = situation;
  const toFiles = writes.filter(({ file }) => !/^\/dev\/(?:null|std(?:out|err)|tty|fd\/\d+)$/.test(file));
  if (toFiles.length === 0) return;
  if (configError) throw configError;

  const memory = openMemory(situation);
  const configs = [path.join(host.root, CONFIG_FILE), policy.file ?? []].flat().map((file) => physical(file));
  function objection(write: Write): Omit<Violation, 'code'> | undefined {
    const file = memory.changedBy(write)?.replaceAll(UNKNOWN, '*');
    if (file !== undefined) {
      const reason =
        `MEMORY_WRITE: ${file} is canonical memory, which only the orchestrator writes, so this call did not run. ` +
        `Return the content in your response instead, or write it under ${policy.tempRoot}.`;
      return { reason, path: file, facts: { type: 'memory.write_ignored', path: file, operation: call.tool } };
    }
    if (configs.includes(physical(write.file))) {
      const reason = `Only the orchestrator changes ${CONFIG_FILE}. Return the change in your response instead.`;
      return { reason, path: physical(write.file) };
    }
    if (write.reach === 'content' || !holdsCounts(situation, write.file)) return undefined;
    return {
      reason: `${write.file} holds the count of your leaves or of all subagents. Remove only the files that you made.`,
    };
  }

  const reported = new Set<string | undefined>();
  for (const write of toFiles) {
    const found = objection(write);
    if (!found || reported.has(found.path)) continue;
    reported.add(found.path);
    refuse(situation, await identify(call, session), { ...found, code: 'MEMORY_WRITE', reason: found.reason + note });
  }
}

/** A subagent that cleared the temp folder would start the counts anew. */
function holdsCounts(situation: Situation, file: string): boolean {
  const counts = [leafFolder(situation), limitsFolder(situation)].filter(isFolder);
  return counts.some((folder) => overlap(physical(folder), physical(file)));
}

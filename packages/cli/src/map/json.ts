import { displayPath, type Place } from '@subagent-doctrine/analyzer';
import type { Report } from '../inspect-paths.js';
import { toJson } from '../json.js';

export function render({ cwd, spawns, memoryWrites, subagents, unresolved, errors, notChecked }: Report): string {
  const at = ({ file, line, column }: Place) => ({ file: displayPath(cwd, file), line, column });
  // The analyzer's own ids may hold absolute paths.
  const ids = new Map(subagents.map(({ id }, index) => [id, index]));
  const indices = (list: string[]) => list.flatMap((id) => ids.get(id) ?? []);

  return toJson({
    version: 1,
    spawns: spawns.map((spawn) => {
      const { route, levels, depth, name, within, wrapper, site, declared, bound, tools, reachedBy, starts } = spawn;
      const links = { reachedBy: indices(reachedBy), starts: indices(starts) };
      return { ...at(spawn), route, levels, depth, name, within, wrapper, site, declared, bound, tools, ...links };
    }),
    memoryWrites: memoryWrites.map((write) => {
      const { target, allowed, levels, within, wrapper, site, reachedBy } = write;
      return { ...at(write), target, allowed, levels, within, wrapper, site, reachedBy: indices(reachedBy) };
    }),
    subagents: subagents.map((one) => ({ ...at(one), name: one.name, tool: one.tool, levels: one.levels })),
    unresolved: unresolved.map((site) => ({ ...at(site), reason: site.reason })),
    errors: errors.map(({ file, line, message }) => ({ file: displayPath(cwd, file), line, message })),
    summary: notChecked.length > 0 ? { notChecked: notChecked.length } : undefined,
  });
}

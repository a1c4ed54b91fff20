import type { Repair } from '@subagent-doctrine/analyzer';
import type { Config } from '@subagent-doctrine/policy';
import type * as ES from 'oxc-parser';
import { callOf } from './calls.js';
import { changeArgument } from './change.js';
import { tellAgentCli } from './command-lines.js';
import { CannotEdit, Draft } from './draft.js';
import { narrowAllowAll, setEnvironment } from './environment.js';
import { carryInFramework } from './frameworks.js';
import { Imports, type Need } from './imports.js';
import { depthLine } from './prompts.js';
import type { Site } from './site.js';
import type { Source } from './source.js';
import { addIfApart, type TextEdit } from './text-edits.js';
import { wrapInNextDepth } from './wrap.js';
import { replaceWrongValue } from './wrong-values.js';

export interface Plan {
  edits: TextEdit[];
  /** The sites that the edits do not cover, each with the reason. */
  left: Map<Site, string>;
  /** The parts of the kit that the file imports for the first time, such as "runtime-asserts". */
  parts: string[];
}

/** The edits for a file's sites, with the imports that they need. */
export function planEdits(source: Source, sites: Site[], config: Config): Plan {
  const imports = new Imports(source);
  const edits: TextEdit[] = [];
  const needs: Need[] = [];
  const left = new Map<Site, string>();
  const claimed = new Set<ES.Node>();
  // Several findings can lead to one call.
  const reasons = new Map<string, string | undefined>();

  const attempt = (site: Site): string | undefined => {
    const node = source.nodeAt(site.at);
    if (!node) return 'It is not written as one expression.';
    const draft = new Draft(source, config, site, node, imports);
    try {
      edit(draft, site.repair, claimed);
    } catch (error) {
      if (error instanceof CannotEdit) return error.message;
      throw error;
    }
    if (!addIfApart(edits, draft.edits)) return 'It overlaps another edit.';
    needs.push(...draft.needs);
    return undefined;
  };
  for (const site of sites) {
    const key = `${site.at.start} ${site.at.end} ${site.repair.kind}`;
    if (!reasons.has(key)) reasons.set(key, attempt(site));
    const reason = reasons.get(key);
    if (reason !== undefined) left.set(site, reason);
  }
  return { edits: [...imports.edits(needs), ...edits], left, parts: [...new Set(needs.map(({ part }) => part))] };
}

function edit(draft: Draft, repair: Repair, claimed: Set<ES.Node>): void {
  const { typing } = draft.site;
  if (repair.kind === 'wrap') {
    const { carrier } = repair;
    return wrapInNextDepth(draft, carrier && (() => edit(draft, carrier, claimed)));
  }
  if (typing?.obstacle !== undefined) throw new CannotEdit(typing.obstacle);
  const depth = { create: () => (typing?.takesStrings ? `String(${draft.nextDepth()})` : draft.nextDepth()) };
  switch (repair.kind) {
    case 'options': {
      const key = repair.key ?? typing?.key ?? draft.config.depth.key;
      return changeArgument(draft, callOf(draft), repair.argument, [...repair.path, key], depth);
    }
    case 'positional':
      return changeArgument(draft, callOf(draft), repair.argument, [], depth);
    case 'prompt':
      return changeArgument(draft, callOf(draft), repair.argument, repair.path, depthLine(draft, draft.nextDepth()));
    case 'env':
      if (repair.isAgentCli) tellAgentCli(draft);
      return setEnvironment(draft, repair);
    case 'allow-all':
      return narrowAllowAll(draft);
    case 'value':
      return replaceWrongValue(draft, claimed);
    case 'framework':
      return carryInFramework(draft, repair);
    case 'unclaimed':
      draft.level = draft.unclaimedDepth();
      return edit(draft, repair.carrier, claimed);
    case 'manual':
      throw new CannotEdit(repair.reason);
  }
}

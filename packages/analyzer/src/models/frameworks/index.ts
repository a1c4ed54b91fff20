import type { AccessPath } from '../../ir/language.js';
import { ai } from './ai.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import type { Framework } from './framework.js';
import { langgraph } from './langgraph.js';
import { mastra } from './mastra.js';
import { modelApis } from './model-apis.js';
import { openaiAgents } from './openai-agents.js';
import { opencode } from './opencode.js';
import { pi } from './pi.js';
import { voltagent } from './voltagent.js';

export const FRAMEWORKS = [claude, openaiAgents, codex, ai, langgraph, mastra, voltagent, opencode, pi, modelApis];

export function frameworkOf({ module }: Pick<AccessPath, 'module'>): Framework | undefined {
  return FRAMEWORKS.find(({ modules }) => modules.test(module));
}

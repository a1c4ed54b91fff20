// What a code scanning alert says about its rule.
import type { RuleName } from '@subagent-doctrine/policy';

export const RULE_HELP: Record<RuleName, { why: string; remedy: string }> = {
  'require-subagent-depth': {
    why: 'A child that is not told its level cannot know that it may not spawn.',
    remedy:
      'Run "subagent-doctrine fix". By hand, pass nextDepth() in the options or the prompt, give a process the environment from subagentEnv(), and start a child of this process inside withNextDepth().',
  },
  'valid-subagent-depth': {
    why: 'A child runs one level deeper than the code that starts it. With any other number it is held to the wrong rules.',
    remedy: 'Replace the value with nextDepth(), or run "subagent-doctrine fix".',
  },
  'no-nested-spawn': {
    why: 'Subagents that start subagents multiply the cost of a task, out of sight of the orchestrator.',
    remedy:
      'Return the extra work to the orchestrator, take the spawning tool from the child, or call announceFanOut() first and start a bounded number of leaves.',
  },
  'bounded-fan-out': {
    why: 'An announcement lets a subagent start a few leaves for a stated purpose, and no more in its whole life.',
    remedy: 'Give announceFanOut() an intent, and cap the list or the loop that starts the leaves.',
  },
  'no-canonical-memory-write': {
    why: 'Only the orchestrator decides what is remembered. The runtime ignores a write from a subagent.',
    remedy:
      "Return the content in the subagent's result, or leave a file in its temp folder, and let the orchestrator commit it.",
  },
  'no-context-leak': {
    why: "A child's context is its current task. History and credentials stay behind unless they are asked for by name.",
    remedy:
      'Pass only what the task needs. For a process, name its credentials under "context.allowEnv" and run "subagent-doctrine fix --strip-credentials".',
  },
};

// What projects tend to call things. A match is only a candidate, for a trial analysis and then a person to judge.

/** A file without one of these words holds no clue, and is not parsed. */
export const WORTH_READING = /agent|delegate|depth|memor|scratchpad|lessons/i;

const VERB = '(?:spawn|run|launch|start|dispatch|delegate|execute|fork|invoke)';

/** Tested against a name in lower case, without underscores. */
export const SPAWNING_FUNCTION = new RegExp(
  `^(?:${VERB}\\w*(?:agent|child)(?:session|process|task|cli)?s?|(?:spawn|launch)(?:runner|worker)|delegate(?:task)?)$`,
);
export const SPAWNING_METHOD = new RegExp(`^${VERB}$`);
export const SPAWNING_CLASS = /agent(?:executor|runner|launcher|spawner|dispatcher|manager|pool)$|subagent$/i;
export const AGENT_SCRIPT = /[\w.-]*(?:agent|dispatch|delegate)[\w.-]*\.(?:py|sh|rb)\b/i;
export const GUARD = /^(?:assert|check|ensure|enforce)\w*(?:agent|spawn|delegation)\w*depth\w*$|^canspawn/;

export const DEPTH_NAME = /^(?!.*(?:max|limit))\w*(?:depth|(?:agent|nesting)_?level)$/i;
export const ABOUT_AGENTS = /agent|spawn|delegat/i;
export const ABOUT_SUBAGENTS = /sub[-_ ]?agent|child[-_ ]?agent/i;

export const MEMORY_FILE =
  /^(?:[\w.-]*(?:memory|memories|scratchpad|lessons)[\w.-]*\.(?:md|jsonl?|txt|ya?ml)|(?:agents|claude|gemini)\.md)$/i;
export const MEMORY_FOLDER = /^\.?(?:\w+[-_])?memor(?:y|ies)$/;
export const MEMORY_PATH_FUNCTION = /^(?:get|resolve)\w*memory(?:index|temp)?(?:file|filepath|path|dir|folder)$/;

export const ORCHESTRATOR_FILE = /(?:^|\/)(?:orchestrator|supervisor|coordinator)(?:\/|\.[cm]?[jt]sx?$)/i;
export const SUBAGENT_FOLDER = /^(?:.*?\/)?sub-?agents(?=\/)/i;

/** Only plain names lead up to it, so the match is also a glob. */
export const BUILD_OUTPUT = /^(?:(?!src\/)[\w.-]+\/)*?(?:dist|build|bundle|out)(?=\/)/;

export function folded(name: string): string {
  return name.replace(/[_#-]/g, '').toLowerCase();
}

const INTENT_KEY = 'fan_out_intent';

const INTENT_LINE = new RegExp(String.raw`^[ \t]*(?:[#*-][ \t]*)?${INTENT_KEY}[ \t]*:[ \t]*(\S.*)$`, 'm');

/** Why a model says that it needs a leaf. The placeholder from our own instructions is no answer. */
export function intentIn(text: string): string | undefined {
  const intent = INTENT_LINE.exec(text)?.[1]?.trim();
  return intent === '<why>' ? undefined : intent;
}

/** The key in any spelling and what joins it to its value: `subagent_depth: `, `"subagentDepth": `, `--subagent-depth `. */
function keyPattern(key: string): string {
  const words = key.split(/[\W_]+|(?<=[a-z])(?=[A-Z])/);
  const name = words.join('[-_.]?');
  return String.raw`(?:--${name}[ =]|\b${name}["'*\x60]*[ \t]*[:=][ \t]*["'*\x60]*[ \t]*)`;
}

export function withoutLevelLines(text: string, key: string): string {
  return text.replace(new RegExp(String.raw`^[ \t]*${keyPattern(key)}\S*[ \t]*(?:\r?\n|$)`, 'gim'), '');
}

/** Opens a prompt with the child's level. A level that the model wrote is not trusted, wherever it stands. */
export function stampLevel(prompt: string, key: string, level: number): string {
  const mention = new RegExp(String.raw`(${keyPattern(key)})-?\d+(?:\.\d+)?`, 'gi');
  return `${key}: ${level}\n${withoutLevelLines(prompt, key).replace(mention, (_, name: string) => `${name}${level}`)}`;
}

export function howToAnnounce(maxLeaves: number, place: string): string {
  return `To start up to ${maxLeaves} leaves instead, put a line "${INTENT_KEY}: <why>" in ${place}.`;
}

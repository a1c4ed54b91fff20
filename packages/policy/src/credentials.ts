import fs from 'node:fs';
import path from 'node:path';

type Variable = [name: string, value: string];

const CREDENTIAL_WORDS = new Set(['KEY', 'APIKEY', 'TOKEN', 'SECRET', 'PASSWORD', 'PGPASSWORD', 'PASS', 'PAT']);
/** Its value names a git setting, such as safe.directory. */
const GIT_SETTING_NAME = /^GIT_CONFIG_KEY_\d+$/;

/** Variables such as SSH_KEY_FILE and TOKEN_LIMIT=4096 stay behind, but their values are no secrets. */
const LOCATION_NAME = /_(?:FILE|PATH|DIR)$/i;
const PLAIN_VALUE = /^(?:.{0,3}|\d{1,7}|true|false|none|null)$/is;
/** A value that turns up in other text by chance, as "postgres" does. */
const WORD = /^(?:.{0,7}|[a-z]{0,15})$/s;

/** What follows "Bearer", unless it is an English word or a placeholder such as YOUR_TOKEN. */
const BEARER =
  /[Bb]earer +(?!(?:[A-Za-z][a-z]{0,14}|[A-Z_]*(?:TOKEN|KEY)[A-Z_]*|[a-z_]+_(?:token|key))\.?(?![\w.~+/=-]))/.source;

const TOKEN_SHAPE = new RegExp(
  [
    /\bsk-(?:ant-|proj-)[\w-]{20,}/, // Anthropic, OpenAI
    /\bsk-[A-Za-z0-9]{32,}/,
    /\b[sr]k_live_[A-Za-z0-9]{16,}/, // Stripe
    /\bgh[pousr]_[A-Za-z0-9]{30,}|\bgithub_pat_\w{30,}/,
    /\bglpat-[\w-]{20,}/,
    /\bnpm_[A-Za-z0-9]{36}/,
    /\bxox[abeprs]-[A-Za-z0-9-]{10,}/, // Slack
    /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/, // AWS
    /\bAIza[\w-]{35}/, // Google
    /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/, // JWT
    /-----BEGIN (?:[A-Z]+ )?PRIVATE KEY-----/,
    /:\/\/[\w.~%+@-]*:(?![$*]|%[A-Za-z_]+%?@|[A-Z_]*PASS[A-Z_]*@)[\w!#$%&()*+,.:;=^~-]+@(?!sha256:)/, // a URL's password
    new RegExp(String.raw`(?:^|[Aa]uthorization\W{1,8})${BEARER}[\w.~+/=-]{6}`),
    new RegExp(String.raw`\b${BEARER}(?=[\w.~+/=-]{0,64}\d)[\w.~+/=-]{16}`),
  ]
    .map((shape) => shape.source)
    .join('|'),
);

/** Whether KEY, TOKEN, SECRET, PASSWORD, PASS or PAT is a word of the variable's name: not MAX_TOKENS, not PATH. */
export function isCredentialName(name: string): boolean {
  if (GIT_SETTING_NAME.test(name)) return false;
  return name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).some((word) => CREDENTIAL_WORDS.has(word.toUpperCase()));
}

export function holdsTokenShape(text: string): boolean {
  return TOKEN_SHAPE.test(text);
}

export function replaceTokenShapes(text: string, replace: (token: string) => string): string {
  return text.replace(new RegExp(TOKEN_SHAPE, 'g'), replace);
}

/** Whether a list of variable names, in which `*` and `?` are wildcards, names this variable. */
export function isAllowedName(name: string, allowed: readonly string[]): boolean {
  return allowed.some((pattern) => {
    const source = pattern.replace(/[^\w*?]/g, '\\$&').replace(/[*?]/g, (wild) => (wild === '*' ? '.*' : '.'));
    return new RegExp(`^${source}$`, 's').test(name);
  });
}

/** Returns a test for text that holds a token shape, or the value of a credential variable that is not allowed. */
export function credentialTest(
  allowed: readonly string[],
  ...environments: NodeJS.ProcessEnv[]
): (text: string) => boolean {
  const variables = [...new Set(environments)].flatMap((env) => credentialVariables(env, allowed));
  const excused = variables.filter(([name]) => isAllowedName(name, allowed)).map(([, value]) => value);
  const secrets = variables.map(([, value]) => value).filter((value) => !excused.includes(value));
  return (text) =>
    secrets.some((secret) =>
      WORD.test(secret) ? text === secret || text.includes(`:${secret}@`) : text.includes(secret),
    ) || holdsTokenShape(excused.reduce((rest, value) => rest.replaceAll(value, ' '), text));
}

function credentialVariables(env: NodeJS.ProcessEnv, allowed: readonly string[]): Variable[] {
  // An allowed DATABASE_URL has a plain name, and its value must be excused all the same.
  const isAllowedToken = (name: string) => isAllowedName(name, allowed) && holdsTokenShape(env[name] ?? '');
  return Object.keys(env)
    .filter((name) => (isCredentialName(name) && !LOCATION_NAME.test(name)) || isAllowedToken(name))
    .map((name): Variable => [name, env[name] ?? ''])
    .filter(([, value]) => typeof value === 'string' && !PLAIN_VALUE.test(value) && !isLocation(value));
}

/** A base64 secret can start with a slash too, so the file must be there. */
function isLocation(value: string): boolean {
  return path.isAbsolute(value) && fs.existsSync(value);
}

import { holdsTokenShape, isAllowedName, isCredentialName } from '@subagent-doctrine/policy';

type Variable = [name: string, value: string];

/** Variables such as SSH_KEY_FILE and TOKEN_LIMIT=4096 stay behind, but their values are no secrets. */
const LOCATION_NAME = /_(?:FILE|PATH|DIR)$/i;
const PLAIN_VALUE = /^(?:.{0,3}|\d{1,7}|true|false|none|null)$/is;
/** A value that turns up in other text by chance, as "postgres" does. */
const WORD = /^(?:.{0,7}|[a-z]{0,15})$/s;

/** Returns a test for text that holds a token shape, or the value of a credential variable that is not allowed. */
export function credentialTest(allowed: readonly string[], base = process.env): (text: string) => boolean {
  const variables = [...new Set([process.env, base])].flatMap(credentialVariables);
  const excused = variables.filter(([name]) => isAllowedName(name, allowed)).map(([, value]) => value);
  const secrets = variables.map(([, value]) => value).filter((value) => !excused.includes(value));
  return (text) =>
    secrets.some((secret) =>
      WORD.test(secret) ? text === secret || text.includes(`:${secret}@`) : text.includes(secret),
    ) || holdsTokenShape(excused.reduce((rest, value) => rest.replaceAll(value, ' '), text));
}

export function holdsCredential(text: string): boolean {
  return credentialTest([])(text);
}

/** Splits an environment into what a child may have and the names of what it may not. */
export function withoutCredentials(
  base: NodeJS.ProcessEnv,
  allowed: readonly string[],
): { env: NodeJS.ProcessEnv; withheld: string[] } {
  const holdsSecret = credentialTest(allowed, base);
  const env: NodeJS.ProcessEnv = {};
  const withheld: string[] = [];
  for (const [name, value] of Object.entries<unknown>(base)) {
    if (value === undefined) continue;
    const isCredential = isCredentialName(name) || (typeof value === 'string' && holdsSecret(value));
    if (isCredential && !isAllowedName(name, allowed)) withheld.push(name);
    else env[name] = value as string;
  }
  return { env, withheld: withheld.sort() };
}

function credentialVariables(env: NodeJS.ProcessEnv): Variable[] {
  return Object.keys(env)
    .filter((name) => isCredentialName(name) && !LOCATION_NAME.test(name))
    .map((name): Variable => [name, env[name] ?? ''])
    .filter(([, value]) => typeof value === 'string' && !PLAIN_VALUE.test(value));
}

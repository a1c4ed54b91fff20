import { credentialTest, isAllowedName, isCredentialName } from '@subagent-doctrine/policy';

const GIT_SETTING = /^GIT_CONFIG_(?:COUNT|KEY_\d+|VALUE_\d+)$/;
/** How a git setting carries a login: as an HTTP header, or in a URL. */
const GIT_LOGIN = /^authorization:|:\/\/[^/@]*:[^/@]*@/i;

/** Splits an environment into what a child may have and the names of what it may not. */
export function withoutCredentials(
  base: NodeJS.ProcessEnv,
  allowed: readonly string[],
): { env: NodeJS.ProcessEnv; withheld: string[] } {
  const holdsSecret = credentialTest(allowed, process.env, base);
  const isCredential = (name: string, value: unknown) =>
    isCredentialName(name) ||
    (typeof value === 'string' && (holdsSecret(value) || (GIT_SETTING.test(name) && GIT_LOGIN.test(value))));

  const names = Object.keys(base).filter((name) => base[name] !== undefined);
  const withheld = new Set(names.filter((name) => isCredential(name, base[name]) && !isAllowedName(name, allowed)));
  // Git does not start when one of its numbered settings is missing, so they stay behind together.
  const gitSettings = names.filter((name) => GIT_SETTING.test(name));
  if (gitSettings.some((name) => withheld.has(name))) for (const name of gitSettings) withheld.add(name);

  const env = Object.fromEntries(names.filter((name) => !withheld.has(name)).map((name) => [name, base[name]]));
  return { env, withheld: [...withheld].sort() };
}

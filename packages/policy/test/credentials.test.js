import { credentialTest, holdsTokenShape, isAllowedName, isCredentialName } from '@subagent-doctrine/policy';
import { expect, test } from 'vitest';
import logins from './fixtures/logins.json' with { type: 'json' };

test('a credential has KEY, TOKEN, SECRET, PASSWORD, PASS or PAT as a word of its name', () => {
  const yes = ['OPENAI_API_KEY', 'TOKEN', 'db_password', 'clientSecret', 'npm_config__authToken', 'KEY2', 'PGPASSWORD'];
  const no = ['MAX_TOKENS', 'KEYBOARD', 'MONKEY', 'TOKENIZERS_PARALLELISM', 'SECRETARY', 'GIT_CONFIG_KEY_0', 'PATH'];
  yes.push('SMTP_PASS', 'GITHUB_PAT');
  no.push('BYPASS_CACHE', 'PASSES');
  expect([...yes, ...no].filter(isCredentialName)).toEqual(yes);
});

test('token shapes are found inside text, and words that resemble them are not', () => {
  const yes = [`use sk-ant-${'a1'.repeat(20)} now`, `ghp_${'A'.repeat(36)}`, `id=AKIA${'B'.repeat(16)}`];
  const no = [`task-${'a'.repeat(40)}`, 'sk-learn', 'ghp_short', 'f'.repeat(40)];
  expect([...yes, ...no].filter(holdsTokenShape)).toEqual(yes);
});

test('a URL with a password and a bearer header are credentials, and their placeholders are not', () => {
  expect([...logins.yes, ...logins.no].filter(holdsTokenShape)).toEqual(logins.yes);
});

test("an allowed variable's login may be passed on, and no other", () => {
  const holdsSecret = credentialTest(['DATABASE_URL'], { DATABASE_URL: 'pg://app:made-up@db.invalid' });
  expect(['Use pg://app:made-up@db.invalid', 'Use pg://app:other@db.invalid'].map(holdsSecret)).toEqual([false, true]);
});

test('an allow list takes whole names and wildcards', () => {
  const names = ['A_KEY', 'AWS_SECRET', 'K1', 'MY_A_KEY', 'A_KEYS', 'K12', 'xy'];
  expect(names.filter((name) => isAllowedName(name, ['A_KEY', 'AWS_*', 'K?', '.y']))).toEqual(names.slice(0, 3));
});

const CREDENTIAL_WORDS = new Set(['KEY', 'APIKEY', 'TOKEN', 'SECRET', 'PASSWORD', 'PGPASSWORD']);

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
  ]
    .map((shape) => shape.source)
    .join('|'),
);

/** Whether KEY, TOKEN, SECRET or PASSWORD is a word of the variable's name: not MAX_TOKENS, not KEYBOARD. */
export function isCredentialName(name: string): boolean {
  return name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).some((word) => CREDENTIAL_WORDS.has(word.toUpperCase()));
}

export function holdsTokenShape(text: string): boolean {
  return TOKEN_SHAPE.test(text);
}

/** Whether a list of variable names, in which `*` and `?` are wildcards, names this variable. */
export function isAllowedName(name: string, allowed: readonly string[]): boolean {
  return allowed.some((pattern) => {
    const source = pattern.replace(/[^\w*?]/g, '\\$&').replace(/[*?]/g, (wild) => (wild === '*' ? '.*' : '.'));
    return new RegExp(`^${source}$`, 's').test(name);
  });
}

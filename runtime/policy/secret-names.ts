const SECRET_WORD =
  /(?:^|_)(?:KEY|PASS|PAT|AUTH|DSN|CREDS)(?:_|$)|_PWD$|(?:APIKEY|TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?)(?:_|\d|$)/;

/** Names that speak of a secret without holding one. Git refuses to run when a GIT_CONFIG_KEY_n is missing. */
const ABOUT_A_SECRET =
  /_(?:FILE|PATH|DIR|SOCK|NAME|TYPE|MODE|METHOD|HEADER|PREFIX|LENGTH|TTL|ENABLED|PROVIDER|HOST|UR[LI])$|PUBLIC|^GIT_CONFIG_KEY_/;

export function isSecretVariable(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toUpperCase()
    .replace(/[^A-Z\d]/g, "_");
  return SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words);
}

/** `.env`, `.env.local`, `prod.env`, `.envrc`, and their examples. */
export function isEnvFile(name: string): boolean {
  return /^\.env(?:rc)?(?:[._-]|$)|\.env$/i.test(name) && !/\.(?:[cm]?[jt]s|py|rb|md)$/.test(name);
}

export function isExample(name: string): boolean {
  return /(?:^|[._-])(?:example|sample|template|tmpl|dist|defaults|schema)(?:\.|$)/i.test(name);
}

const KEY_FILE =
  /^(?:id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|[._]netrc|\.pgpass|\.pypirc|\.git-credentials|credentials\.json|secrets\.(?:json|ya?ml|toml))$|(?:key|private)\.pem$|\.(?:key|p12|pfx|jks|keystore)$/i;

export function isSecretFile(name: string): boolean {
  return (isEnvFile(name) || KEY_FILE.test(name)) && !isExample(name) && !/^pub(?:lic)?[._-]?key\./i.test(name);
}

/** By its name alone, and quickly, since a walk asks about every file. */
export function mayHoldSecrets(name: string): boolean {
  return /\.env|^id_|\.(?:pem|key|p8)$|^(?:credentials|secrets|service.?account.*)\.(?:json|ya?ml|toml)$/i.test(name);
}

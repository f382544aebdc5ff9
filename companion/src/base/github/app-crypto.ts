// A bundle of its own, since it is large and only setting up or working as a GitHub App needs it.
import sodium from 'libsodium-wrappers';
import githubAppJwt from 'universal-github-app-jwt';

/** Encrypts a secret as GitHub takes it: in a sealed box for the repository's key. Both are in base64. */
export async function encryptSecret(secret: string, key: string): Promise<string> {
  await sodium.ready;
  const { ORIGINAL } = sodium.base64_variants;
  return sodium.to_base64(sodium.crypto_box_seal(secret, sodium.from_base64(key, ORIGINAL)), ORIGINAL);
}

/** Proves for ten minutes that the caller is the App. */
export async function signJwt(clientId: string, privateKey: string): Promise<string> {
  return (await githubAppJwt({ id: clientId, privateKey })).token;
}

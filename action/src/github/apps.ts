// Registering a GitHub App, and getting its tokens.
import * as z from 'zod';
import type { GitHub } from './client.ts';
import { answerTo } from './errors.ts';

// The client adds both to every call, and where the route has no place for them they would go into the body.
const NO_REPOSITORY = { owner: undefined, repo: undefined };

const homeSchema = z.object({ url: z.url(), isInOrganization: z.boolean() });

/** The repository's page, and the kind of account that its App has to belong to. */
export async function readHome(client: GitHub): Promise<z.infer<typeof homeSchema>> {
  return (await client.query('url isInOrganization', z.object({ repository: homeSchema }))).repository;
}

const appSchema = z.object({ slug: z.string(), client_id: z.string(), html_url: z.url(), pem: z.string() });
export type RegisteredApp = z.infer<typeof appSchema>;

/** Ends the manifest flow. The code is all the authority that it takes, and works once. */
export function redeemManifestCode(anonymous: GitHub, code: string): Promise<RegisteredApp> {
  return anonymous.rest('POST /app-manifests/{code}/conversions', { ...NO_REPOSITORY, code }, appSchema);
}

/** Undefined until the App is installed on the repository. The client's token is the App's JWT. */
export async function findInstallation(app: GitHub): Promise<number | undefined> {
  return app
    .rest('GET /repos/{owner}/{repo}/installation', {}, z.object({ id: z.number() }))
    .then(({ id }) => id, answerTo({ 'not-found': undefined }));
}

/** A token that lasts an hour, for this repository alone. */
export async function createInstallationToken(app: GitHub, installation: number, repo: string): Promise<string> {
  const request = { ...NO_REPOSITORY, installation, repositories: [repo] };
  const route = 'POST /app/installations/{installation}/access_tokens';
  return (await app.rest(route, request, z.object({ token: z.string() }))).token;
}

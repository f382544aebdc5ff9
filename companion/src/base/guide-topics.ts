// The guides for a domain, each with the words of a task and the paths that call for it.
import { phrasesIn } from './text/phrases.ts';

interface Topic {
  guide: string;
  /** As `phrasesIn` takes them. */
  words: string;
  /** Pieces of a path in lower case, with spaces between them. Every path starts with `/` and ends with `$`. */
  paths?: string;
}

/** Where two weigh the same, the earlier wins. */
export const TOPICS: Topic[] = [
  {
    guide: 'ci',
    words:
      'ci, cicd, github actions, release pipeline*, release workflow*, build pipeline*, build workflow*, ' +
      'deploy pipeline*, deploy workflow*, deployment pipeline*, deployment workflow*',
    paths: '/.github/workflows/ /.circleci/ /.gitlab-ci /jenkinsfile /azure-pipelines',
  },
  {
    guide: 'cloud',
    words: 'terraform, pulumi, cdk, cloudformation, kubernetes, k8s, helm, iam, aws, gcp',
    paths: '.tf$ .tfvars$ .bicep$ /terraform/ /k8s/ /helm/ /cdk/ /cdk.json$ /serverless.y /pulumi.y',
  },
  {
    guide: 'integration',
    words:
      'webhook*, third party, integrate, external api*, external service*, vendor api*, vendor service*, ' +
      'upstream api*, upstream service*',
    paths: '/webhook /integrations/',
  },
  {
    guide: 'api',
    words: 'endpoint*, rest api, restful api, graphql, openapi, swagger, grpc',
    paths: '.graphql$ .gql$ .proto$ /openapi /swagger',
  },
  {
    guide: 'observability',
    words: 'observability, logging, metrics, tracing, alerting, telemetry, opentelemetry, prometheus',
    paths: '/logger/ /logger. /logging/ /logging. /metrics/ /metrics. /tracing/ /tracing. /telemetry/ /telemetry.',
  },
  { guide: 'sdk', words: 'sdk, sdks, client library', paths: '/sdk/ /sdks/' },
  { guide: 'debugging', words: 'flaky, intermittent*, regression, hangs, crashes, crashing, deadlock*, root cause' },
  {
    guide: 'errors',
    words:
      'error handling, error types, error classes, error messages, exception handling, exception types, ' +
      'exception classes, exception messages, retry, retries, backoff',
  },
  { guide: 'architecture', words: 'refactor*, architecture, restructure, decouple, circular, cyclic' },
  {
    guide: 'testing',
    words:
      'add tests, write tests, missing tests, more tests, unit tests, integration tests, regression tests, ' +
      'e2e tests, coverage, test suite, test strategy',
    paths: '/vitest.config. /jest.config. /playwright.config. /cypress.config.',
  },
  {
    guide: 'browser',
    words: 'responsive, screenshot*, css, dark mode, page layout, mobile layout',
    paths: '.css$ .scss$ .less$ .jsx$ .tsx$ .vue$ .svelte$ .astro$',
  },
  { guide: 'documentation', words: 'readme, documentation, docs, adr, tutorial', paths: '/adr/ /adrs/ /decisions/' },
];

const MOST_TOPICS = 2;
const MOST_TASK_CHARACTERS = 4_000;

/** Names for `yah guide`. A task's first line says what it is about, and the rest may only mention a thing. */
export function topicsFor(task: string, paths: string[]): string[] {
  const text = task.trim().slice(0, MOST_TASK_CHARACTERS);
  const [subjectSays, taskSays] = [phrasesIn(text.split('\n', 1).join()), phrasesIn(text)];
  const listing = paths.map((path) => `/${path.toLowerCase()}$`).join('');
  const weightOf = ({ words, paths }: Topic) => {
    const byWords = !taskSays(words) ? 0 : subjectSays(words) ? 3 : 1;
    return byWords + (paths?.split(' ').some((piece) => listing.includes(piece)) ? 2 : 0);
  };
  return TOPICS.map((topic) => ({ guide: topic.guide, weight: weightOf(topic) }))
    .filter(({ weight }) => weight >= 2)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MOST_TOPICS)
    .map(({ guide }) => guide);
}

// The guides for a domain, each with the words of a task and the paths that call for it.

interface Topic {
  guide: string;
  words: RegExp;
  paths?: RegExp;
}

const anyOf = (choices: string) => new RegExp(`\\b(?:${choices})\\b`, 'i');

/** Where two weigh the same, the earlier wins. */
export const TOPICS: Topic[] = [
  {
    guide: 'ci',
    words: anyOf('ci|cicd|github actions|(?:release|build|deploy\\w*) (?:pipeline|workflow)s?'),
    paths: /(^|\/)(\.github\/workflows\/|\.circleci\/|\.gitlab-ci|Jenkinsfile|azure-pipelines)/,
  },
  {
    guide: 'cloud',
    words: anyOf('terraform|pulumi|cdk|cloudformation|kubernetes|k8s|helm|iam|aws|gcp'),
    paths: /\.(tf|tfvars|bicep)$|(^|\/)(terraform|k8s|helm|cdk)\/|(^|\/)(cdk\.json|serverless\.ya?ml|Pulumi\.ya?ml)$/,
  },
  {
    guide: 'integration',
    words: anyOf('webhooks?|third.party|integrate|(?:external|vendor|upstream) (?:api|service)s?'),
    paths: /(^|\/)(webhooks?[/.]|integrations\/)/i,
  },
  {
    guide: 'api',
    words: anyOf('endpoints?|rest(?:ful)? api|graphql|openapi|swagger|grpc'),
    paths: /\.(graphql|gql|proto)$|(^|\/)(openapi|swagger)[^/]*\.(ya?ml|json)$/i,
  },
  {
    guide: 'observability',
    words: anyOf('observability|logging|metrics|tracing|alerting|\\w*telemetry|prometheus'),
    paths: /(^|\/)(logger|logging|metrics|tracing|telemetry)[/.]/i,
  },
  { guide: 'sdk', words: anyOf('sdks?|client library'), paths: /(^|\/)sdks?\//i },
  {
    guide: 'debugging',
    words: anyOf('flaky|intermittent(?:ly)?|regression|hangs|crash(?:es|ing)|deadlocks?|root cause'),
  },
  { guide: 'errors', words: anyOf('(?:error|exception) (?:handling|types|classes|messages)|retry|retries|backoff') },
  { guide: 'architecture', words: anyOf('refactor\\w*|architecture|restructure|decouple|(?:circular|cyclic) \\w+') },
  {
    guide: 'testing',
    words: anyOf('(?:add|write|missing) (?:\\w+ )?tests|coverage|test (?:suite|strategy)'),
    paths: /(^|\/)(vitest|jest|playwright|cypress)\.config\./,
  },
  {
    guide: 'browser',
    words: anyOf('responsive|screenshots?|css|dark mode|(?:page|mobile) layout'),
    paths: /\.(css|scss|less|[jt]sx|vue|svelte|astro)$/,
  },
  {
    guide: 'documentation',
    words: anyOf('readme|documentation|docs|adr|tutorial'),
    paths: /(^|\/)(adrs?|decisions)\//,
  },
];

const MOST_TOPICS = 2;
const MOST_TASK_CHARACTERS = 4_000;

/** Names for `yah guide`. A task's first line says what it is about, and the rest may only mention a thing. */
export function topicsFor(task: string, paths: string[]): string[] {
  const [first = '', ...rest] = task.trim().slice(0, MOST_TASK_CHARACTERS).split('\n');
  const weightOf = (topic: Topic) =>
    (topic.words.test(first) ? 3 : Number(topic.words.test(rest.join('\n')))) +
    (paths.some((path) => topic.paths?.test(path)) ? 2 : 0);
  return TOPICS.map((topic) => ({ guide: topic.guide, weight: weightOf(topic) }))
    .filter(({ weight }) => weight >= 2)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MOST_TOPICS)
    .map(({ guide }) => guide);
}

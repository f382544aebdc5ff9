// The guides for a domain, each with the words of a task and the paths that call for it.

interface Topic {
  guide: string;
  words: RegExp;
  paths?: RegExp;
}

const anyOf = (choices: string) => new RegExp(`\\b(?:${choices})\\b`);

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
    paths: /\.(graphql|gql|proto)$|(^|\/)(openapi|swagger)[^/\n]*\.(ya?ml|json)$/i,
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
  const text = task.trim().slice(0, MOST_TASK_CHARACTERS).toLowerCase();
  const firstLineEnd = `${text}\n`.indexOf('\n');
  const listing = paths.join('\n');
  // Each pattern runs once. On a second run V8 compiles it to machine code, which `yah context` cannot afford.
  const weightOf = ({ words, paths }: Topic) => {
    const at = text.search(words);
    const byWords = at < 0 ? 0 : at < firstLineEnd ? 3 : 1;
    return byWords + (paths && new RegExp(paths, `${paths.flags}m`).test(listing) ? 2 : 0);
  };
  return TOPICS.map((topic) => ({ guide: topic.guide, weight: weightOf(topic) }))
    .filter(({ weight }) => weight >= 2)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MOST_TOPICS)
    .map(({ guide }) => guide);
}

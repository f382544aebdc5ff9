// The bulk of the push guard, as a bundle of its own so that push-guard.cjs can load it already compiled.
export { judgeToolCall } from '../../workspace/guard/push-guard.ts';

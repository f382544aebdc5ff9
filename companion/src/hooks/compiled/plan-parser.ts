// The Markdown parser, as a bundle of its own so that a session's start loads it only when the plan has changed.
export { parsePlan } from '../../session/where/parsed.ts';

// The light build, which Octokit's plugins already load, has no types of its own.
declare module 'bottleneck/light.js' {
  export { default } from 'bottleneck';
}

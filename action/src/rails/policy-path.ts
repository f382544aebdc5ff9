// Apart from the policy's reader, so that naming the file loads no parser.
export const POLICY_PATH = '.github/yah.yml';

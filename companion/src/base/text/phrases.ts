/**
 * Tells whether a text has one of some phrases, in whole words and in any case. They are given in lower case with commas
 * between them, and `crash*` stands for every word that starts so. A regular expression would take far longer to compile
 * than to run, and `yah context` asks a dozen such questions once each.
 */
export function phrasesIn(text: string): (phrases: string) => boolean {
  const words = ` ${text.toLowerCase().replace(/\W+/g, ' ')} `;
  return (phrases) => phrases.split(', ').some((phrase) => words.includes(` ${phrase} `.replace('* ', '')));
}

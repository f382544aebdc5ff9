// Rust keeps unit tests in the file that they test. Pure.

const NOT_CODE = /\bb?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'|(?<=\/\/).*|(?<!\/)\/\*[\s\S]*?\*\//g;
/** An attribute that compiles an item only for tests, with the attributes and comments above it. */
const OPENING =
  /^(?:(?:#\[.*\]|\/\/\/.*)\s*\n)*#\[(?:cfg\((?:all\((?:[^()]|\([^()]*\))*?\b)?|(?:\w+::)*(?:rs)?)test\b/m;
const REST_OF_LINE = /^[ \t]*(\/\/.*)?(\r?\n|$)/;
const MAY_HOLD_TESTS = /\bmod\b|#\[(\w+::)*(rs)?test\b/;
const DECLARATION = /\b(?:fn|struct|enum|trait|type|static|const(?! fn)) (\w+)|\buse ([^;]*;)/g;

/** As long as the text, with what its strings and comments say blotted out. */
const codeOf = (text: string) => text.replace(NOT_CODE, (found) => found.replace(/[^/\r\n]/g, '_'));

/** The items at the top level that exist only for tests: modules, test functions and what they import. */
export function testItemsIn(text: string): string[] {
  const code = codeOf(text);
  const items: string[] = [];
  let end = 0;
  for (let found = code.search(OPENING); found >= 0; found = code.slice(end).search(OPENING)) {
    const start = end + found;
    end = start + lengthOfFirstItem(code.slice(start));
    items.push(text.slice(start, end));
  }
  return items;
}

/** An item ends with the first line that ends in `}` or `;` outside all brackets. */
function lengthOfFirstItem(code: string): number {
  let depth = 0;
  for (const { 0: token, index } of code.matchAll(/[[\](){};]/g)) {
    if ('[({'.includes(token)) depth++;
    if ('])}'.includes(token)) depth--;
    const ending = depth === 0 && '};'.includes(token) && REST_OF_LINE.exec(code.slice(index + 1));
    if (ending) return index + 1 + ending[0].length;
  }
  return code.length;
}

const without = (text: string, items: string[]) => items.reduce((rest, item) => rest.replace(item, ''), text);

/** The names that it declares or imports. */
const namesIn = (text: string) =>
  [...codeOf(text).matchAll(DECLARATION)].flatMap(
    ([, name, used = '']) => name ?? used.match(/\w+(?=\s*[,;}])/g) ?? [],
  );

/** The test items that only `text` has. An import or a helper that `other` has in its product has only moved. */
function testsOnlyIn(text: string, other: string): string[] {
  const [own, others] = [testItemsIn(text), testItemsIn(other)];
  const [here, there] = [namesIn(without(text, own)), namesIn(without(other, others))];
  const hasMoved = (item: string) => {
    const names = MAY_HOLD_TESTS.test(codeOf(item)) ? [] : namesIn(item);
    return names.length > 0 && names.every((name) => there.includes(name) && !here.includes(name));
  };
  return own.filter((item) => !others.includes(item) && !hasMoved(item));
}

/** `product`, with the tests of `other` in place of its own. Those that both have stay where they are. */
export function withTestsOf(product: string, other: string): string {
  const kept = without(product, testsOnlyIn(product, other));
  return testsOnlyIn(other, product).reduce((text, item) => text.replace(/\n?$/, '\n') + item, kept);
}

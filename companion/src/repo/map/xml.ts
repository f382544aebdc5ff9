import { parseXml, XmlElement } from '@rgrove/parse-xml';
import * as z from 'zod';
import type { Tree } from './tree.ts';

const documentSchema = z.object({ root: z.instanceof(XmlElement).optional() });

/** The root element of a manifest, or undefined when it is broken. */
export function readXml(tree: Tree, path: string): XmlElement | undefined {
  const parse = (text: string) => ({ root: parseXml(text, { ignoreUndefinedEntities: true }).root ?? undefined });
  return tree.read(path, parse, documentSchema).root;
}

export function childrenOf(element: XmlElement | undefined, name?: string): XmlElement[] {
  return (element?.children ?? [])
    .filter((child) => child instanceof XmlElement)
    .filter((child) => !name || child.name === name);
}

export function descendantsOf(element: XmlElement | undefined, name: string): XmlElement[] {
  return childrenOf(element).flatMap((child) => [
    ...(child.name === name ? [child] : []),
    ...descendantsOf(child, name),
  ]);
}

export function textOf(element: XmlElement | undefined, name: string): string | undefined {
  return childrenOf(element, name)[0]?.text.trim();
}

// Settings as YAML, to read and to copy.

import {notify} from './notices.js';
import {button} from './parts.js';

/** YAML would read a name such as `007` or `no` as a number or as false. @param {string} text */
const asName = text =>
  /^[a-z][\w./-]*$/i.test(text) && !/^(true|false|yes|no|on|off|null)$/i.test(text) ? text : JSON.stringify(text);

/** @param {string} key @param {string} value */
const asValue = (key, value) => (!key.endsWith('.match') && /^\w[\w./-]*$/.test(value) ? value : asName(value));

/** @param {Settings} settings */
export function toYaml(settings) {
  /** @type {YamlTree} */
  const root = new Map();
  for (const [key, value] of Object.entries(settings)) {
    const path = ['rpc-resources', ...(key.match(/\[[^\]]*\]|[^.[]+/g) ?? [])];
    path
      .slice(0, -1)
      .reduce(branchOf, root)
      .set(path[path.length - 1], asValue(key, value));
  }
  return linesOf(root, '').join('\n');
}

/** @param {YamlTree} tree @param {string} name @returns {YamlTree} */
function branchOf(tree, name) {
  const known = tree.get(name);
  const branch = known instanceof Map ? known : new Map();
  tree.set(name, branch);
  return branch;
}

/** @param {YamlTree} tree @param {string} indent @returns {string[]} */
function linesOf(tree, indent) {
  return [...tree].flatMap(([name, child]) =>
    typeof child === 'string'
      ? `${indent}${asName(name)}: ${child}`
      : [`${indent}${asName(name)}:`, ...linesOf(child, `${indent}  `)],
  );
}

/** Browsers have a clipboard only for HTTPS and localhost. Elsewhere they copy what is selected. @param {Element} block */
async function copy(block) {
  try {
    await navigator.clipboard.writeText(`${block.textContent}\n`);
    notify('Copied.');
  } catch {
    getSelection()?.selectAllChildren(block);
    notify(document.execCommand('copy') ? 'Copied.' : 'It is selected, for you to copy.');
  }
}

/** @param {() => Element} block Finds the YAML on the page. */
export const copyButton = block => button('Copy', () => copy(block()));

// What programs in Python and TypeScript lay out alike.

/**
 * On one line if they are short, else on a line each.
 * @param {string | string[]} brackets
 * @param {string[]} parts
 */
export function bracketed([open, close], parts, indent = '    ') {
  const line = parts.join(', ');
  if (line.length <= 60) return open + line + close;
  const lines = `\n${parts.join(',\n')},`.replaceAll('\n', `\n${indent}`);
  return `${open.trim()}${lines}\n${close.trim()}`;
}

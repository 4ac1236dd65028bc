// Colours code. Each named group of a pattern is the class of the text that it matches.

import { el } from './dom.js';

const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const LITERAL = String.raw`(?<literal>-?\b\d[\d.eE+-]*n?|\b(?:true|false|null|True|False|None)\b)`;

export const JSON_TEXT = new RegExp(`(?<key>${QUOTED}(?=:))|(?<string>${QUOTED})|${LITERAL}`, 'g');
export const SIGNATURE = new RegExp(
  String.raw`(?<key>^\w+)|(?<string>${QUOTED})|${LITERAL}|\w+:(?= )|(?<type>\w[\w:]*)`, 'g');
export const SHELL = /\\'|(?<string>'[^']*'|"[^"]*")|(?<type>(?<= )--?[a-zA-Z]+)/g;
export const PROGRAM = new RegExp(
  String.raw`(?<muted>^//.*)|(?<string>R"(\w*)\([^]*?\)\3"|${QUOTED})|${LITERAL}|` +
  String.raw`(?<type>^#include|\b(?:import|from|for|in|of|const|auto|int|await|new|lambda)\b)`,
  'gm');

/** Longer text stays plain, as an element for each token would stall the page. */
const MOST_COLOURED = 50_000;

/**
 * @param {string} text
 * @param {RegExp} pattern
 * @returns {(Node | string)[]}
 */
export function highlight(text, pattern) {
  if (text.length > MOST_COLOURED) return [text];
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    const group = Object.entries(match.groups ?? {}).find(([, part]) => part !== undefined);
    if (!group) continue;
    pieces.push(text.slice(end, match.index), el('span', group[0], match[0]));
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}

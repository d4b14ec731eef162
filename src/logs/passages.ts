import { evictionErrorsIn } from '../model/messages';

/** One log line, field or paragraph of pasted text, unwrapped and without its quoting. */
export interface Passage {
  text: string;
  line: number;
}

// eslint-disable-next-line no-control-regex -- terminal colour codes
const COLOURS = /\u001b\[[\d;]{0,20}[A-Za-z]/g;
const QUOTING = /^(?:[ \t]{0,8}(?:>|&gt;) ?){1,8}/;
const GREP_PREFIX = /^[\w./@!-]{1,400}[./][\w-]{1,100}(?::\d{1,9})?:(?=\S)(?!\/\/|\d{1,5}\] )/;
const STARTS_PASSAGE =
  /^\s{0,40}(?:[IWEF]\d{4} |\d{4}-\d\d-\d\d[T ]|[A-Z][a-z]{2} +\d\d? \d\d:|[A-Z][\w -]{0,30}:(?:\s|$)|[$#] |- \w{1,40}: |[\w.-]{1,80}\/[\w.-]{1,63}[:=]|"?(?:reason|message|status|type|name|lastTransitionTime)"?: |NAME(?:SPACE)? )/;
const TABLE_ROW = /\S {2,}\S.{0,200}\S {2,}\S/;
const LOG_HEADER = /(?<![\dZ] |: )(?=[IWEF]\d{4} \d\d:\d\d:\d\d\.\d{6} )/;
const ENTITIES: Record<string, string> = { '&quot;': '"', '&#34;': '"', '&#39;': "'", '&amp;': '&' };
const MAX_PASSAGE_LENGTH = 16_000;

function join(lines: string[], firstLine: number, terminalWidth?: number): Passage[] {
  const passages: Passage[] = [];
  lines.forEach((line, index) => {
    const previous = lines[index - 1] ?? '';
    const last = passages.at(-1);
    const wasCut = previous.length === terminalWidth;
    const standsAlone = !previous.trim() || STARTS_PASSAGE.test(line) || TABLE_ROW.test(line.trim().slice(0, 400));
    if (!last || last.text.length > MAX_PASSAGE_LENGTH || (standsAlone && !wasCut))
      passages.push({ text: line.trimStart(), line: firstLine + index });
    else if (wasCut) last.text += line;
    // A double-quoted YAML scalar wraps with a backslash on both sides.
    else if (previous.endsWith('\\')) last.text = last.text.slice(0, -1) + line.trimStart().replace(/^\\ /, ' ');
    else last.text = `${last.text.trimEnd()} ${line.trim()}`;
  });
  return passages
    .flatMap(({ text, line }) => text.split(LOG_HEADER).map((part) => ({ text: part.trim(), line })))
    .filter(({ text }) => text);
}

const understood = (passages: Passage[]): number =>
  passages
    .flatMap(({ text }) => evictionErrorsIn(text))
    .reduce((sum, { namespace, refusal }) => sum + 1 + Number(Boolean(namespace)) + Number(refusal !== 'other'), 0);

/** Undoes what tickets, chats and terminals do to text: quoting, grep prefixes, wrapping and lost line breaks. */
export function passagesOf(text: string, firstLine: number): Passage[] {
  const lines = text
    .replace(COLOURS, '')
    .replace(/&(?:quot|#34|#39|amp);/g, (entity) => ENTITIES[entity]!)
    .replace(/[“”]/g, '"')
    .replace(/\u00a0/g, ' ')
    .split(/\r?\n/)
    .map((line) => line.replace(QUOTING, '').replace(GREP_PREFIX, ''));
  const atWords = join(lines, firstLine);
  // A terminal wraps in the middle of words, at a width that shows as the longest line.
  const width = lines.reduce((longest, { length }) => Math.max(longest, length), 0);
  const atWidth = width >= 60 && width <= 400 ? join(lines, firstLine, width) : [];
  return understood(atWidth) > understood(atWords) ? atWidth : atWords;
}

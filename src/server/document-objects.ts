import type { KubeObject } from '../model/objects';
import { locatorFor, type Span } from '../yaml/locate';
import { Refusal } from '../yaml/limits';
import { ObjectReader } from '../yaml/object-reader';
import { parsePiece, type ParsedPiece } from '../yaml/parse';
import type { Piece } from '../yaml/piece';
import { Splitter } from '../yaml/splitter';

export interface DocumentObject {
  object: KubeObject;
  /** Offsets in the document. */
  extent: Span;
  locate(field?: string): Span;
}

export interface DocumentContents {
  objects: DocumentObject[];
  problems: { line: number; reason: string }[];
}

const SLICE_LENGTH = 256 * 1024;

/** Reads one document again and again. An edit leaves most objects' text as it was, and those are not parsed again. */
export class DocumentReader {
  private parsed = new Map<string, ParsedPiece>();

  /** Pauses after each slice of text, so that a caller can drop a run that an edit has superseded. */
  *read(text: string): Generator<void, DocumentContents> {
    const contents: DocumentContents = { objects: [], problems: [] };
    const parsed = new Map<string, ParsedPiece>();
    const parse = (piece: Piece) => {
      if (piece.anchors || piece.damage) return parsePiece(piece);
      const result = this.parsed.get(piece.text) ?? parsePiece(piece);
      parsed.set(piece.text, result);
      return result;
    };
    const reader = new ObjectReader(
      {
        object({ object, piece, index }) {
          let locator: ReturnType<typeof locatorFor> | undefined;
          const locate = (field?: string) => {
            const { start, end } = (locator ??= locatorFor(piece, index))(field);
            return { start: piece.offset + start, end: piece.offset + end };
          };
          contents.objects.push({
            object,
            extent: { start: piece.offset, end: piece.offset + piece.text.length },
            locate,
          });
        },
        broken: (line, reason) => contents.problems.push({ line, reason }),
      },
      {},
      parse,
    );
    const splitter = new Splitter(reader);
    try {
      for (let start = 0; start < text.length; start += SLICE_LENGTH) {
        splitter.push(text.slice(start, start + SLICE_LENGTH));
        yield;
      }
      splitter.end();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      contents.problems.push({ line: 1, reason: `refused: ${error.message}` });
    }
    this.parsed = parsed;
    return contents;
  }
}

import type { FinalizerEntry } from './entry';

export const CATALOGUE: readonly FinalizerEntry[] = [];

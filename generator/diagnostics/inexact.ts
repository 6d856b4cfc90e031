import { isExact } from '../../runtime/shared/numbers.js';
import type { Span } from '../model/places.js';
import type { Report } from './finding.js';

/** Says so if a text is a decimal number that JavaScript would round. */
export function reportInexact(written: string, span: Span, report: Report): void {
  if (!/^[-+]?\d+(\.\d*)?(e[-+]?\d+)?$/i.test(written) || !Number.isFinite(Number(written)) || isExact(written)) return;
  report({ code: 'number-inexact', message: `This number would be rounded to ${Number(written)}.`, span });
}

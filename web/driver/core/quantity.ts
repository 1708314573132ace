/** A typed quantity. Either a comma or a point may mark its decimals. */

const NUMBER = /^(\d{1,9}([.,]\d{0,3})?|[.,]\d{1,3})$/;
const MAYBE_THOUSANDS = /^[1-9]\d{0,2}[.,]\d{3}$/;

/** All that it may mean: "1,5" is 1.5, "1,150" is 1150 or 1.15, and "1x" is nothing. */
export function readingsOf(typed: string): number[] {
  const text = typed.trim();
  if (!NUMBER.test(text)) return [];
  const decimal = Number(text.replace(",", "."));
  return MAYBE_THOUSANDS.test(text) ? [Number(text.replace(/[.,]/, "")), decimal] : [decimal];
}

/** A double tap does one thing. Its second tap would otherwise undo the first, or land on whatever the first had put
 * under the finger. Only a button with `data-repeats`, such as "One more", takes both. */

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PX = 40;

let byMouse = true;
let taken: { click: MouseEvent; repeater: Element | null } | undefined;

/** A mouse's clicks come counted. Not every phone counts taps. */
function isSecond(click: MouseEvent, first: MouseEvent): boolean {
  if (byMouse) return click.detail > 1;
  return click.timeStamp - first.timeStamp < DOUBLE_TAP_MS &&
    Math.hypot(click.clientX - first.clientX, click.clientY - first.clientY) < DOUBLE_TAP_PX;
}

function onClick(click: MouseEvent): void {
  const byKey = click.detail === 0;
  if (byKey) return;
  const repeater = (click.target as Element).closest("[data-repeats]");
  const repeats = repeater !== null && repeater === taken?.repeater;
  if (taken && !repeats && isSecond(click, taken.click)) {
    click.preventDefault();
    click.stopPropagation();
  } else {
    taken = { click, repeater };
  }
}

export function ignoreSecondTaps(): void {
  addEventListener("pointerdown", (event) => { byMouse = event.pointerType === "mouse"; }, { capture: true });
  addEventListener("click", onClick, { capture: true });
}

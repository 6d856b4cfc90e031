/**
 * Many buttons go once they have done their work, and the browser then leaves the focus nowhere. This gives it to the
 * nearest part of the page that is still there, so that a keyboard or a screen reader goes on from the same place.
 */
export function keepFocus(): void {
  /** What had the focus last, and then each element around it. */
  let trail: EventTarget[] = [];
  addEventListener('focusin', (event) => {
    trail = event.composedPath();
  });
  // Someone who has clicked on plain text has put the focus nowhere on purpose.
  addEventListener('pointerdown', (event) => {
    if (!trail[0] || !event.composedPath().includes(trail[0])) trail = [];
  });
  new MutationObserver(() => {
    const [last, ...around] = trail.filter((each) => each instanceof HTMLElement);
    if (!last || last.isConnected || document.activeElement !== document.body) return;
    const place = around.find((each) => each.isConnected && each.matches('details, form, section, article, main'));
    const target = place?.matches('details') ? place.querySelector('summary') : place;
    if (target && target.tabIndex < 0) target.tabIndex = -1;
    target?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}

import type { VNode } from "preact";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";

/** Strokes on a grid of 24. */
const PATHS = {
  today: "M3 12h4l3-8 4 16 3-8h4",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5",
  hospital: "M9 3h6v6h6v6h-6v6H9v-6H3V9h6z",
  flows: "M3 8h16l-4-4M21 16H5l4 4",
  plane: "M12 2l1.5 2v5l8 5v2l-8-2.5V18l2.5 2v1.5L12 20.5l-4 1V20l2.5-2v-4.5L2.5 16v-2l8-5V4z",
  truck: "M5 17H2V6h12v11H9M14 9h4l4 4v4h-2M16 17h-2" +
    "M7 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM18 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  ship: "M3 14h18l-3 6H6zM6 14V9h12v5M12 14V4H9v5",
  board: "M4 4h16v16H4zM9.5 4v16M14.5 4v16",
  admin: "M12 3l8 3v6c0 4.5-3.5 7.5-8 9-4.5-1.5-8-4.5-8-9V6z",
  user: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21c1-7 15-7 16 0",
  leave: "M10 4H5v16h5M10 12h11l-4-4M21 12l-4 4",
  check: "M5 12.5l4.5 4.5L19 7.5",
  good: `${RING}M8.5 12.5l2.5 2.5 4.5-5.5`,
  alert: "M12 4l9.5 16h-19zM12 10v4M12 17v.01",
  info: `${RING}M12 11v5M12 8v.01`,
  clock: `${RING}M12 7v5l3 2`,
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  box: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  camera: "M3 8h4l2-3h6l2 3h4v11H3zM12 9.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7z",
  barcode: "M3 8V5h3M18 5h3v3M21 16v3h-3M6 19H3v-3M7 9v6M10.5 9v6M14 9v6M17 9v6",
  call: "M4 4h4.5L10 8.5 8 10.5a12 12 0 0 0 5.5 5.5l2-2 4.5 1.5V20C11 20.5 3.5 13 4 4z",
  tool: "M16.5 3.2a5.5 5.5 0 0 0-6.2 7.4L3.5 17.5l3 3 6.9-6.8a5.5 5.5 0 0 0 7.4-6.2L17.5 10 14 6.5z",
  navigate: "M20 4L4 11l7 2 2 7z",
  pin: "M12 21c-4-4-7-7.5-7-11a7 7 0 0 1 14 0c0 3.5-3 7-7 11zM12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  offline: "M3 3l18 18M2.5 9a14 14 0 0 1 3-2M10 5a14 14 0 0 1 11.5 4M6 13a9 9 0 0 1 4-2.3M9.5 16.5" +
    "a4 4 0 0 1 5 0M12 20v.01",
  left: "M15 6l-6 6 6 6",
  right: "M9 6l6 6-6 6",
  up: "M6 15l6-6 6 6",
  down: "M6 9l6 6 6-6",
  qr: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h2.5v2.5H14zM20 14v.01M14 20v.01M20 18v2h-2",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  send: "M21 3L3 10l7 4 4 7zM10 14L21 3",
  retry: "M20 4v5h-5M19.5 9A8 8 0 1 0 20 13",
  pause: "M9 5v14M15 5v14",
  play: "M7 5l12 7-12 7z",
  plug: "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
  edit: "M4 20l1-4L16.5 4.5l3 3L8 19zM14 7l3 3",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d={PATHS[name]} /></svg>;
}

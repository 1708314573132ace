/** Where the phone is. It is followed only while an open job is on the screen, and nothing ever waits for it. */
import type { Result } from "./book";

const FRESH_MS = 300_000;

let fix: GeolocationPosition | undefined;

/** Returns what stops it. */
export function followPosition(): () => void {
  const watch = navigator.geolocation.watchPosition((position) => { fix = position; }, null,
    { enableHighAccuracy: true, maximumAge: 30_000 });
  return () => {
    navigator.geolocation.clearWatch(watch);
    fix = undefined;
  };
}

export function positionNow(): Result["position"] {
  if (!fix || Date.now() - fix.timestamp > FRESH_MS) return undefined;
  return { latitude: fix.coords.latitude, longitude: fix.coords.longitude };
}

import { render } from "preact";
import "../ui/tokens.css";
import "../ui/base.css";
import { phone, redraw } from "./core/book";
import { resume } from "./core/session";
import { keepInSync } from "./core/sync";
import { App, takeInvitation } from "./screens/app";
import { Stop } from "./screens/parts";
import { ignoreSecondTaps } from "./screens/taps";
import "./frame.css";
import "./screens.css";

const RELEASE_CHECK_MS = 3_600_000;

async function installWorker(): Promise<void> {
  const workers = navigator.serviceWorker;
  let served = workers.controller !== null;
  workers.addEventListener("controllerchange", () => {
    phone.newRelease = served;
    served = true;
    redraw();
  });
  const registration = await workers.register("worker.js");
  const check = (): void => void registration.update().catch(() => undefined);
  setInterval(check, RELEASE_CHECK_MS);
  addEventListener("online", check);
}

ignoreSecondTaps();
const invitation = takeInvitation();
// If it fails for want of a signal, the next start tries again.
if ("serviceWorker" in navigator) installWorker().catch(() => undefined);
resume().then(() => {
  render(<App invited={invitation} />, document.body);
  keepInSync();
}, () => render(
  <Stop title="This browser cannot keep your work" action="Try again">
    The app needs to store jobs on the phone. Leave private browsing, or allow this site to store data.
  </Stop>, document.body));

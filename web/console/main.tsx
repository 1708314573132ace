import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type ApiError, apiEvents, Failure, get, Toasts } from "../ui";
import { type Me, SessionContext } from "./session";
import { Shell } from "./shell";
import { SignIn } from "./sign-in";
import "./shell.css";
import "./screens.css";

function Console(): VNode | null {
  const [me, setMe] = useState<Me | null>();
  const [error, setError] = useState<ApiError>();
  const ask = (): void => void get<Me>("session").then(setMe, setError);
  useEffect(() => {
    apiEvents.addEventListener("signed-out", () => setMe(null));
    ask();
  }, []);

  // Toasts end with the session, so that the next person reads none of this one's.
  if (me) return <SessionContext.Provider value={me}><Shell /><Toasts /></SessionContext.Provider>;
  if (me === null) return <SignIn onSignedIn={setMe} />;
  return error ? <main class="gate"><Failure error={error} retry={ask} /></main> : null;
}

render(<Console />, document.body);

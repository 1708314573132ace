/** Barcodes: by camera where the browser can read them, by a scanner that types, or by hand. */
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Field, Note, Sheet } from "./parts";

declare const BarcodeDetector: new () => { detect(video: HTMLVideoElement): Promise<{ rawValue: string }[]> };

type OnCode = (barcode: string) => void;

const KEY_GAP_MS = 1000;
const LOOK_MS = 200;

/** A barcode that stays in view counts once. */
const OUT_OF_VIEW_MS = 1500;

function useLatest(onCode: OnCode): OnCode {
  const latest = useRef(onCode);
  latest.current = onCode;
  return (barcode) => latest.current(barcode);
}

/** A keyboard-wedge scanner types its barcode and then Enter or Tab, wherever the focus is. */
export function useWedge(onCode: OnCode, listening: boolean): void {
  const report = useLatest(onCode);
  useLayoutEffect(() => {
    let typed = "";
    let last = 0;
    function onKey(event: KeyboardEvent): void {
      if (!listening || event.target instanceof HTMLInputElement) return;
      if (event.timeStamp - last > KEY_GAP_MS) typed = "";
      last = event.timeStamp;
      const ends = ["Enter", "Tab"].includes(event.key);
      if (typed.trim() && (ends || event.key === " ")) event.preventDefault();
      if (ends && typed.trim()) report(typed.trim());
      typed = ends ? "" : typed + (event.key.length === 1 ? event.key : "");
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [listening]);
}

async function watch(video: HTMLVideoElement, report: OnCode): Promise<void> {
  const detector = new BarcodeDetector();
  const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment", width: 1280 } });
  const seen = new Map<string, number>();
  try {
    video.srcObject = stream;
    while (video.isConnected) {
      for (const { rawValue } of video.readyState >= video.HAVE_CURRENT_DATA ? await detector.detect(video) : []) {
        if (performance.now() - (seen.get(rawValue) ?? -Infinity) > OUT_OF_VIEW_MS) report(rawValue);
        seen.set(rawValue, performance.now());
      }
      await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
    }
  } finally {
    stream.getTracks().forEach((track) => track.stop());
  }
}

function Camera({ onCode }: { onCode: OnCode }): VNode {
  const video = useRef<HTMLVideoElement>(null);
  const [failed, setFailed] = useState(false);
  const report = useLatest(onCode);
  useEffect(() => void watch(video.current!, report).catch(() => setFailed(true)), []);
  if (failed) return <Note tone="warn">The camera cannot be used. Allow it for this site, or type the barcode.</Note>;
  return <div class="viewfinder"><video ref={video} autoplay muted playsInline /></div>;
}

export function ScanSheet({ title, verdict, onCode, onClose }: {
  title: string; verdict?: VNode; onCode: OnCode; onClose: () => void;
}): VNode {
  const [text, setText] = useState("");
  const form = useRef<HTMLFormElement>(null);
  const hasCamera = "BarcodeDetector" in window;
  useEffect(() => {
    if (!hasCamera) form.current?.querySelector("input")?.focus();
  }, []);
  function submit(event: Event): void {
    event.preventDefault();
    if (text.trim()) onCode(text.trim());
    setText("");
  }
  return (
    <Sheet title={title} icon="barcode" onClose={onClose} actions={<Button onClick={onClose}>Close</Button>}>
      {hasCamera && <Camera onCode={onCode} />}
      {verdict ?? (!hasCamera && <p class="soft">This browser cannot scan by camera. Type, or use a scanner.</p>)}
      <form ref={form} class="entry" onSubmit={submit}>
        <Field label="Barcode" value={text} onText={setText} autocapitalize="characters" spellcheck={false} />
        <Button look="main" icon="check" label="Check the barcode" />
      </form>
    </Sheet>
  );
}

/** Where the customer signs. `value` is a PNG in base64, and is reported at the end of each stroke. */
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./parts";

const PNG = "data:image/png;base64,";
const WIDTH = 720;
const HEIGHT = 420;
const PEN = { lineWidth: 5, lineCap: "round", lineJoin: "round", strokeStyle: "#14213d" };

interface Point { x: number; y: number }

export function Pad({ value, onChange }: { value: string; onChange: (png: string) => void }): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const stroke = useRef<{ pointer: number; last: Point; drawnTo: Point; moved: boolean }>();
  const context = (): CanvasRenderingContext2D => Object.assign(canvas.current!.getContext("2d")!, PEN);
  useLayoutEffect(() => {
    const image = new Image();
    const paper = context();
    image.onload = () => paper.drawImage(image, 0, 0);
    if (value) image.src = PNG + value;
  }, []);

  function pointOf({ clientX, clientY }: PointerEvent): Point {
    const { left, top, width, height } = canvas.current!.getBoundingClientRect();
    return { x: (clientX - left) * WIDTH / width, y: (clientY - top) * HEIGHT / height };
  }
  function down(event: PointerEvent): void {
    canvas.current!.setPointerCapture(event.pointerId);
    stroke.current ??= { pointer: event.pointerId, last: pointOf(event), drawnTo: pointOf(event), moved: false };
  }
  /** Curves between the midpoints of the samples, which is what makes the line smooth. */
  function move(event: PointerEvent): void {
    if (stroke.current?.pointer !== event.pointerId) return;
    const { last, drawnTo } = stroke.current;
    const point = pointOf(event);
    const middle = { x: (last.x + point.x) / 2, y: (last.y + point.y) / 2 };
    const pen = context();
    pen.beginPath();
    pen.moveTo(drawnTo.x, drawnTo.y);
    pen.quadraticCurveTo(last.x, last.y, middle.x + 0.1, middle.y);
    pen.stroke();
    stroke.current = { pointer: event.pointerId, last: point, drawnTo: middle, moved: true };
  }
  function up(event: PointerEvent): void {
    if (stroke.current?.pointer !== event.pointerId) return;
    // A stray touch is no signature, but it may dot an i.
    const counts = stroke.current.moved || value;
    if (counts && event.type === "pointerup") move(event);
    stroke.current = undefined;
    // It puts the keyboard away, which a finger on a canvas does not.
    document.querySelector<HTMLInputElement>("input:focus")?.blur();
    if (counts) onChange(canvas.current!.toDataURL().slice(PNG.length));
  }
  function clear(): void {
    context().clearRect(0, 0, WIDTH, HEIGHT);
    onChange("");
  }
  return (
    <div class="pad">
      <canvas ref={canvas} width={WIDTH} height={HEIGHT} role="img" aria-label="Signature"
        onPointerDown={down} onPointerMove={move} onPointerUp={up} onPointerCancel={up} />
      <span>Sign here</span>
      {value && <Button look="quiet" icon="trash" label="Clear the signature" onClick={clear} />}
    </div>
  );
}

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Icon } from "../../ui/icon";
import type { Photo } from "../core/book";
import { capture, draftOf } from "../core/draft";
import { forgetPhotos, keepPhoto, MAX_PHOTOS, readPhoto } from "../core/photos";
import type { JobProps } from "./job";
import { Button, Insecure, Note, Sheet } from "./parts";
import { jobAddress, swap } from "./places";

export function Picture({ photo }: { photo: Photo }): VNode {
  const [source, setSource] = useState<string>();
  useEffect(() => {
    const made = readPhoto(photo).then((bytes) => bytes && URL.createObjectURL(bytes));
    void made.then(setSource);
    return () => void made.then((url) => url && URL.revokeObjectURL(url));
  }, [photo.key]);
  return <img src={source} alt="" />;
}

export function Photos({ book, job, draft }: JobProps): VNode {
  const [busy, setBusy] = useState(false);
  const [failed, setFailed] = useState(false);
  const [shown, setShown] = useState<Photo>();
  async function take(input: HTMLInputElement): Promise<void> {
    const file = input.files?.[0];
    if (!file) return;
    setBusy(true);
    const photo = await keepPhoto(file).catch(() => undefined);
    input.value = "";
    if (photo) capture(book, job, { photos: [...draftOf(book, job).photos, photo] });
    setFailed(!photo);
    setBusy(false);
  }
  function remove(photo: Photo): void {
    capture(book, job, { photos: draft.photos.filter(({ key }) => key !== photo.key) });
    forgetPhotos([photo]);
    setShown(undefined);
  }
  return (
    <>
      <main>
        <Insecure />
        {failed && <Note tone="bad">That photo could not be read or saved. Take it again.</Note>}
        <div class="photos">
          {isSecureContext && draft.photos.length < MAX_PHOTOS && (
            <label class="shutter">
              {busy ? <span class="spinner" /> : <Icon name="camera" />}Take a photo
              <input type="file" accept="image/*" capture="environment" disabled={busy}
                onChange={(event) => void take(event.currentTarget)} />
            </label>
          )}
          {draft.photos.map((photo, i) => (
            <button key={photo.key} type="button" aria-label={`Photo ${i + 1}`} onClick={() => setShown(photo)}>
              <Picture photo={photo} />
            </button>
          ))}
        </div>
        <p class="hint">Show any damage, or where you left the goods. With nobody to sign, a photo is the proof.</p>
      </main>
      <footer class="actions">
        <Button look="main" disabled={busy} onClick={() => swap(jobAddress(job, "sign"))}>Next</Button>
      </footer>
      {shown && (
        <Sheet title={`Photo ${draft.photos.indexOf(shown) + 1}`} onClose={() => setShown(undefined)} actions={
          <div class="pair">
            <Button icon="trash" onClick={() => remove(shown)}>Delete</Button>
            <Button look="main" onClick={() => setShown(undefined)}>Keep</Button>
          </div>
        }><Picture photo={shown} /></Sheet>
      )}
    </>
  );
}

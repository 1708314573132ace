/** Photos are shrunk as they are taken, and kept beside the book until the hub has them. */
import type { Photo } from "./book";
import { read, write } from "./storage";
import { hex, newId } from "./wire";

export const MAX_PHOTOS = 30;
const LONGEST_SIDE = 1600;
const QUALITY = 0.8;

async function shrink(file: Blob): Promise<ArrayBuffer> {
  const image = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(image.width * scale);
  canvas.height = Math.ceil(image.height * scale);
  const context = canvas.getContext("2d")!;
  context.fillStyle = "#fff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  image.close();
  const jpeg = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY));
  if (!jpeg) throw new Error("The photo could not be encoded");
  return jpeg.arrayBuffer();
}

export async function keepPhoto(file: Blob): Promise<Photo> {
  const bytes = await shrink(file);
  const photo = { key: `photo ${newId()}`, digest: hex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))) };
  await write(photo.key, bytes);
  return photo;
}

export async function readPhoto({ key }: Photo): Promise<Blob | undefined> {
  const bytes = await read<ArrayBuffer>(key);
  return bytes && new Blob([bytes], { type: "image/jpeg" });
}

export function forgetPhotos(photos: Photo[]): void {
  void Promise.allSettled(photos.map(({ key }) => write(key, undefined)));
}

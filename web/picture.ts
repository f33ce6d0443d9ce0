export type Picture = ImageBitmap | HTMLVideoElement;

/** Left, top, width and height. */
export type Area = [number, number, number, number];

/** A drawing has no pixels of its own, and may claim any size or none. */
const [USUAL_DRAWING_SIDE, LONGEST_DRAWING_SIDE] = [512, 4096];

/** An SVG opens only as an image element, which runs none of its scripts. */
async function openDrawing(file: Blob): Promise<ImageBitmap> {
  const image = Object.assign(new Image(), {src: URL.createObjectURL(file)});
  try {
    await image.decode();
    const [width, height] = [image.width || USUAL_DRAWING_SIDE, image.height || USUAL_DRAWING_SIDE];
    const scale = Math.min(1, LONGEST_DRAWING_SIDE / Math.max(width, height));
    const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
    canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.transferToImageBitmap();
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

export const openPicture = (file: Blob): Promise<ImageBitmap> =>
  file.type === 'image/svg+xml' ? openDrawing(file) : createImageBitmap(file);

export const sizeOf = (picture: Picture): [number, number] =>
  'videoWidth' in picture
    ? [picture.videoWidth, picture.videoHeight]
    : [picture.width, picture.height];

/** The middle of a picture, with no side longer than `side`. */
export function middleOf(picture: Picture, side: number): Area {
  const [width, height] = sizeOf(picture);
  const [across, down] = [Math.min(width, side), Math.min(height, side)];
  return [(width - across) >> 1, (height - down) >> 1, across, down];
}

/**
 * Fills a canvas with an area of a picture, shrunk to `side` if it is longer. Models see no alpha,
 * so what is transparent becomes a grey on which both dark and light shapes show.
 */
export function paint(
  canvas: HTMLCanvasElement,
  picture: Picture,
  area: Area,
  side = Infinity,
): HTMLCanvasElement {
  const [, , width, height] = area;
  const scale = Math.min(1, side / Math.max(width, height));
  canvas.width = Math.max(1, Math.round(width * scale));
  canvas.height = Math.max(1, Math.round(height * scale));
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.fillStyle = '#bbb';
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = 'high';
  context.drawImage(picture, ...area, 0, 0, canvas.width, canvas.height);
  return canvas;
}

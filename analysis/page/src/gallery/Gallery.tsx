import type { Gallery as Contents } from "../api/types";
import { Frame } from "../app/Frame";
import { href } from "../app/route";

export function Gallery({ gallery }: { gallery: Contents }) {
  return (
    <Frame>
      {gallery.examples.map(({ file, question }) => (
        <a href={href("watch", { file })}>{question}</a>
      ))}
    </Frame>
  );
}

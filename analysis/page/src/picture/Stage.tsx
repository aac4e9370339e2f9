import { Picture } from "./Picture";
import type { StageProps } from "./props";

/** Pictures, the transport, the charts and the inspector, on one cursor. */
export function Stage({ runs }: StageProps) {
  return (
    <>
      {runs.map(({ playback }) => (
        <Picture topology={playback.topology} playback={playback} />
      ))}
    </>
  );
}

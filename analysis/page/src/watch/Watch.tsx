import type { Opened, Source } from "../api/types";

export function Watch({ source }: { opened: Opened; source: Source }) {
  return <pre>{source.text}</pre>;
}

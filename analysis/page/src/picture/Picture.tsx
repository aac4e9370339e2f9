import type { PictureProps } from "./props";

/** It fills its parent, which must have a height. */
export function Picture({ topology, tools, children }: PictureProps) {
  return (
    <div class="picture">
      {tools}
      {topology.parts.map((part) => (
        <button key={part.id} data-part={part.id}>
          {part.name}
        </button>
      ))}
      {children}
    </div>
  );
}

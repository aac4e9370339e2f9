import { api } from "../api/client";
import { Button } from "../design/controls";
import { Gallery } from "../gallery/Gallery";
import { Failure, Frame } from "./Frame";
import { href, route } from "./route";
import { Scenario } from "./Scenario";
import { useRequest } from "./useRequest";

/** The page of `brokersim ui`: the gallery, or the file that the route names. */
export function Workbench() {
  const { file } = route.value.parameters;
  return file === undefined ? <Home /> : <Scenario key={file} file={file} />;
}

function Home() {
  const { value, error, retry } = useRequest(async () => {
    const gallery = await api.gallery();
    // Only the bare address leads to the command's file, so that the logo still shows the gallery.
    if (gallery.start === null || location.hash !== "") return gallery;
    location.replace(href("watch", { file: gallery.start }));
    return undefined;
  }, []);
  if (value) return <Gallery gallery={value} />;
  return (
    <Frame>
      {error && (
        <Failure title="The gallery cannot be shown" error={error}>
          <Button onClick={retry}>Try again</Button>
        </Failure>
      )}
    </Frame>
  );
}

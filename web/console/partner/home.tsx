/** Where those start who may not read the hub's own screens. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, DropZone, Page, type ScreenProps } from "../../ui";
import { Arrivals } from "../lines/lists";
import { ChosenFile } from "../lines/try-file";
import { FlowFilter } from "../parts";
import { useSession } from "../session";

export function PartnerHome({ query }: ScreenProps): VNode {
  const { flows } = useSession(), flow = query.get("flow") ?? flows[0]?.name;
  const [file, setFile] = useState<File>();
  return (
    <Page title="Your files" sentence="Send a file, and see what came of each one that you have sent.">
      {flow && <FlowFilter parts={[]} flow={flow} />}
      {flow && (file ? <ChosenFile flow={flow} file={file} onClear={() => setFile(undefined)} />
        : <DropZone hint={`It goes to ${flow} once you confirm.`} onFile={setFile} />)}
      <Arrivals title="Sent" />
    </Page>
  );
}

export function DriverHome(): VNode {
  return (
    <Page title="Your loads" sentence="They are in the driver's app.">
      <div><Button kind="primary" icon="truck" href="driver/">Open the app</Button></div>
    </Page>
  );
}

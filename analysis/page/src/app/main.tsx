import { render } from "preact";
import { rememberTheme } from "../design/theme";
import { Workbench } from "./Workbench";

rememberTheme();
const root = document.getElementById("app");
if (root) render(<Workbench />, root);

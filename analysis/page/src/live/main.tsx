import { render } from "preact";
import { rememberTheme } from "../design/theme";
import { Management } from "./Management";

rememberTheme();
const root = document.getElementById("app");
if (root) render(<Management />, root);
